// The status bar item, the one notification, and the keys that menus and welcome texts depend on.

const vscode = require("vscode");
const { CannotRun } = require("./binary");
const { shorten, unlinked, withoutIcons } = require("./text");
const { edition } = require("./verdict");

/** @import { Repository } from "./repository" */
/** @import { Workspace } from "./workspace" */

const HEADLINE_CHARACTERS = 60;

/** @type {Record<string, string>} */
const ICONS = { ok: "check", look: "warning" };

/** @param {Workspace} workspace */
function stateOf({ failure, repositories, isReady }) {
  if (!isReady) {
    return "starting";
  }
  if (repositories.length === 0) {
    return failure instanceof CannotRun ? "noBinary" : "noRepository";
  }
  if (repositories.some((it) => it.reading.judging)) {
    return "judging";
  }
  return repositories.some((it) => it.reading.hasRun) ? "clear" : "noHook";
}

/**
 * @param {Workspace} workspace
 * @param {vscode.StatusBarItem} item
 */
function drawItem({ failure, repositories }, item) {
  const [worst] = repositories;
  const named = (/** @type {Repository} */ it, /** @type {string} */ words) =>
    repositories.length > 1 ? `${it.name}: ${words}` : words;
  const lines = repositories.flatMap((it) => {
    const words = it.reading.problem ?? it.reading.verdict?.headline;
    return words ? [named(it, words)] : [];
  });
  const verdict = worst?.reading.verdict;
  let [icon, words] = [ICONS[verdict?.labels.tone ?? ""] ?? "eye", lines[0]];
  if (worst?.reading.problem || (failure && verdict?.labels.tone !== "look")) {
    [icon, words] = ["error", `jev-lens: ${worst?.reading.problem ?? failure?.message}`];
  } else if (repositories.some((it) => it.reading.judging) && verdict?.labels.tone !== "look") {
    [icon, words] = ["loading~spin", "jev-lens: judging…"];
  }
  if (words === undefined) {
    return item.hide();
  }
  item.text = `$(${icon}) ${withoutIcons(shorten(words, HEADLINE_CHARACTERS))}`;
  item.tooltip = withoutIcons([...new Set([words, ...lines])].join("\n"));
  item.accessibilityInformation = { label: `jev-lens: ${words}` };
  item.backgroundColor = verdict?.interrupt
    ? new vscode.ThemeColor("statusBarItem.warningBackground")
    : undefined;
  item.show();
}

/**
 * @param {Repository} repository
 * @param {vscode.Memento} told
 * @param {boolean} isOneOfSeveral
 */
async function announce(repository, told, isOneOfSeveral) {
  const { verdict } = repository.reading;
  if (!verdict?.interrupt || told.get(repository.root) === edition(verdict)) {
    return;
  }
  told.update(repository.root, edition(verdict));
  if (vscode.workspace.getConfiguration("jevLens").get("notifications")) {
    const words = `${isOneOfSeveral ? repository.name : "jev-lens"}: ${verdict.labels.news}`;
    const answer = await vscode.window.showWarningMessage(unlinked(words), "Review", "Dismiss");
    // What was dismissed is what the notification said, and not a later verdict.
    const target = { repository, verdict, isNarrowed: false };
    await (answer && vscode.commands.executeCommand(`jevLens.${answer.toLowerCase()}`, { target }));
  }
}

/**
 * @param {Workspace} workspace
 * @param {vscode.Memento} told For each repository, the edition that was last announced.
 */
function start(workspace, told) {
  const item = vscode.window.createStatusBarItem("jevLens.verdict", vscode.StatusBarAlignment.Left);
  Object.assign(item, { name: "jev-lens", command: "jevLens.pending.focus" });
  /** @type {Map<string, unknown>} */
  const keys = new Map();
  const drawKeys = () => {
    const { repositories } = workspace;
    const uri = vscode.window.activeTextEditor?.document.uri;
    const now = {
      state: stateOf(workspace),
      hasRepository: repositories.length > 0,
      hasVerdict: repositories.some((it) => it.shown),
      hasUnsentNotes: repositories.some((it) => it.notes.some((note) => note.state === "unsent")),
      onlyLastTurn: repositories.some((it) => it.isNarrowed),
      showsFolds: workspace.showsFolds,
      inPendingFile: Boolean(uri && workspace.repositoryOf(uri)?.fileAt(uri)),
    };
    for (const [name, value] of Object.entries(now).filter(
      ([name, value]) => keys.get(name) !== value,
    )) {
      keys.set(name, value);
      vscode.commands.executeCommand("setContext", `jevLens.${name}`, value);
    }
  };
  const draw = () => {
    drawKeys();
    drawItem(workspace, item);
    for (const repository of workspace.repositories) {
      announce(repository, told, workspace.repositories.length > 1);
    }
  };
  return [item, workspace.onDidChange(draw), vscode.window.onDidChangeActiveTextEditor(drawKeys)];
}

module.exports = { start };
