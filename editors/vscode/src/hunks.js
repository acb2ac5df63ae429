// Puts keep and revert on each hunk. An ordinary editor has code lenses for that. A diff hides those
// by default, so there each hunk has a *bar*: a comment thread with no comments, and two buttons.

const vscode = require("vscode");
const { visibleFiles } = require("./diff");
const { attached, whole } = require("./target");
const { withoutIcons } = require("./text");
const { dueHunks, nameOf } = require("./verdict");

/** @import { Hunk } from "./verdict" */
/** @import { Workspace } from "./workspace" */

/** The editor lays out every bar, so a file with more hunks than this gets them as it is worked through. */
const MAX_BARS = 60;

/**
 * Each hunk of the file at `uri` that is still to be decided on.
 * @param {Workspace} workspace
 * @param {vscode.Uri} uri
 */
function targetsIn(workspace, uri) {
  const repository = uri.scheme === "file" ? workspace.repositoryOf(uri) : undefined;
  const file = repository?.fileAt(uri);
  return repository && file
    ? dueHunks(file).map((hunk) => ({ ...whole(repository), file, hunks: [hunk], line: hunk.line }))
    : [];
}

/** @param {Hunk} hunk */
function describe(hunk) {
  return [`+${hunk.added} -${hunk.removed}`, hunk.flagged && "flagged", hunk.aside]
    .filter(Boolean)
    .join(" · ");
}

/**
 * @param {Workspace} workspace
 * @param {vscode.TextDocument} document
 */
function lenses(workspace, document) {
  // The verdict's lines say nothing of a buffer that has been edited.
  return (document.isDirty ? [] : targetsIn(workspace, document.uri)).flatMap((target) => {
    const range = document.validateRange(new vscode.Range(target.line - 1, 0, target.line - 1, 0));
    const titles = {
      keep: "Keep",
      revert: "Revert",
      open: withoutIcons(describe(target.hunks[0])),
    };
    return Object.entries(titles).map(
      ([name, title]) =>
        new vscode.CodeLens(range, { title, command: `jevLens.${name}`, arguments: [{ target }] }),
    );
  });
}

/** @param {Workspace} workspace */
function start(workspace) {
  const controller = vscode.comments.createCommentController("jevLens.hunks", "jev-lens hunks");
  /** By their place and words, so that those that stay are not laid out again. @type {Map<string, vscode.CommentThread>} */
  let bars = new Map();

  function drawBars() {
    const hasLenses = vscode.workspace.getConfiguration("diffEditor").get("codeLens");
    const wanted = new Map();
    for (const uri of hasLenses ? [] : visibleFiles()) {
      for (const target of targetsIn(workspace, uri).slice(0, MAX_BARS)) {
        const [hunk] = target.hunks;
        const label = `${nameOf(hunk)} · ${describe(hunk)}`;
        const key = `${uri} ${hunk.id} ${label}`;
        const bar =
          bars.get(key) ??
          wanted.get(key) ??
          controller.createCommentThread(
            uri,
            new vscode.Range(hunk.end_line - 1, 0, hunk.end_line - 1, 0),
            [],
          );
        if (!bars.delete(key)) {
          Object.assign(bar, {
            label,
            canReply: false,
            collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
          });
        }
        attached.set(bar, target);
        wanted.set(key, bar);
      }
    }
    for (const bar of bars.values()) {
      bar.dispose();
    }
    bars = wanted;
  }

  /** @type {vscode.CodeLensProvider} */
  const provider = {
    onDidChangeCodeLenses: workspace.onDidChange,
    provideCodeLenses: (document) => lenses(workspace, document),
  };
  return [
    controller,
    vscode.languages.registerCodeLensProvider({ scheme: "file" }, provider),
    workspace.onDidChange(drawBars),
    vscode.window.tabGroups.onDidChangeTabs(drawBars),
  ];
}

module.exports = { start };
