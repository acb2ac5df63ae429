// What a command is about: a row of the view, a hunk's bar, or else the cursor's place.

const vscode = require("vscode");
const { dueHunks } = require("./verdict");

/** @import { Repository } from "./repository" */
/** @import { Debris, File, Hunk, Verdict } from "./verdict" */
/** @import { Workspace } from "./workspace" */

/**
 * It holds the verdict as it was shown, so that the binary acts on nothing that came after it.
 * @typedef {object} Target
 * @property {Repository} repository
 * @property {Verdict} verdict
 * @property {boolean} isNarrowed The last turn was shown alone.
 * @property {File} [file]
 * @property {Hunk[]} [hunks] Absent when the whole file is meant.
 * @property {number} [line]
 * @property {Debris} [debris]
 * @property {string} [rule]
 * @property {string} [code] Of the finding that is meant.
 */

/** Not a fault, but something for the person to do first. */
class Hint extends Error {}

/** The targets of the editor's own objects, such as comment threads. @type {WeakMap<object, Target>} */
const attached = new WeakMap();

/**
 * @param {Repository} repository
 * @returns {Target}
 */
function whole(repository) {
  if (!repository.shown) {
    throw new Hint(repository.reading.problem ?? "nothing is waiting for a review");
  }
  return { repository, verdict: repository.shown, isNarrowed: repository.isNarrowed };
}

/**
 * @param {any} argument What the editor passed to the command.
 * @returns {Target | undefined}
 */
function given(argument) {
  return argument?.target ?? attached.get(argument?.thread ?? argument);
}

/**
 * The repository of the active file. Otherwise the only one that `isApt`, or the person's choice.
 * @param {Workspace} workspace
 * @param {(repository: Repository) => unknown} isApt
 */
async function repository(workspace, isApt = () => true) {
  await workspace.ready;
  const uri = vscode.window.activeTextEditor?.document.uri;
  const active = uri && workspace.repositoryOf(uri);
  const apt = workspace.repositories.filter(isApt);
  if (active && apt.includes(active)) {
    return active;
  }
  const picks = apt.map((it) => ({ label: it.name, description: it.root, it }));
  const chosen =
    apt.length > 1
      ? (await vscode.window.showQuickPick(picks, { placeHolder: "Which repository?" }))?.it
      : (apt[0] ?? workspace.repositories[0]);
  if (!chosen) {
    throw apt.length > 1
      ? new vscode.CancellationError()
      : (workspace.failure ?? new Hint("no git repository is open and trusted"));
  }
  return chosen;
}

/**
 * @param {Workspace} workspace
 * @param {unknown} argument
 */
async function ofVerdict(workspace, argument) {
  return given(argument) ?? whole(await repository(workspace, (it) => it.shown));
}

/**
 * @param {Workspace} workspace
 * @param {unknown} argument
 * @returns {Target & { file: File }}
 */
function ofFile(workspace, argument) {
  const known = given(argument);
  if (known?.file) {
    return { ...known, file: known.file };
  }
  const editor = vscode.window.activeTextEditor;
  const holder = editor && workspace.repositoryOf(editor.document.uri);
  const file = editor && holder?.fileAt(editor.document.uri);
  if (!holder || !file) {
    throw new Hint("this file is not among the pending ones");
  }
  const isWorkingCopy = editor.document.uri.scheme === "file";
  return {
    ...whole(holder),
    file,
    line: isWorkingCopy ? editor.selection.active.line + 1 : undefined,
  };
}

/**
 * The first and the last line of a selection, from one.
 * @param {vscode.Range} range
 */
function linesOf({ start, end }) {
  return [start.line + 1, end.character === 0 && end.line > start.line ? end.line : end.line + 1];
}

/**
 * Like `ofFile`, but the cursor means the hunks that it is in.
 * @param {Workspace} workspace
 * @param {unknown} argument
 */
function ofHunks(workspace, argument) {
  const target = ofFile(workspace, argument);
  const editor = vscode.window.activeTextEditor;
  if (given(argument) || !editor || target.file.hunks.length === 0 || target.file.status === "D") {
    return target;
  }
  if (target.line === undefined) {
    throw new Hint("put the cursor in the right side of the diff first");
  }
  const [first, last] = linesOf(editor.selection);
  const end = editor.document.lineCount;
  const hunks = dueHunks(target.file).filter(
    (it) => Math.min(it.line, end) <= last && first <= it.end_line,
  );
  if (hunks.length === 0) {
    throw new Hint("no pending hunk is here; Next Hunk goes to one");
  }
  // A removal stands at the line after it, so one that adds that line comes first.
  return {
    ...target,
    hunks: first === last ? [hunks.find((it) => it.added > 0) ?? hunks[0]] : hunks,
  };
}

/**
 * The binary sees only what is on disk, and a file that it rewrites would clash with the buffer.
 * @param {Repository} holder
 * @param {string[]} paths
 */
function requireSaved(holder, paths) {
  const unsaved = vscode.workspace.textDocuments.filter(
    (it) => it.isDirty && it.uri.scheme === "file",
  );
  const names = unsaved.map((it) => holder.relative(it.uri));
  const path = paths.find((it) => names.includes(holder.relative(holder.uriOf(it))));
  if (path) {
    throw new Hint(`${path} has unsaved changes; save or discard them first`);
  }
}

module.exports = {
  Hint,
  attached,
  given,
  linesOf,
  ofFile,
  ofHunks,
  ofVerdict,
  repository,
  requireSaved,
  whole,
};
