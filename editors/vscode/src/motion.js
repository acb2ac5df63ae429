// Goes from hunk to hunk, and on into the next file.

const vscode = require("vscode");
const diff = require("./diff");
const targets = require("./target");
const { dueHunks } = require("./verdict");

/** @import { Repository } from "./repository" */
/** @import { Workspace } from "./workspace" */

/**
 * Opens the nearest hunk beyond a place, round the ends. Returns whether there is one.
 * @param {Repository} repository
 * @param {{ path?: string, line: number }} from
 * @param {1 | -1} step
 */
async function goFrom(repository, from, step) {
  const { order, shown } = repository;
  const files = new Map(shown?.files.map((file) => [file.path, file]));
  const at = order.indexOf(from.path ?? "");
  const start = at < 0 && step < 0 ? 0 : at;
  for (let distance = at < 0 ? 1 : 0; distance <= order.length; distance++) {
    const file = files.get(order.at((start + step * distance) % order.length) ?? "");
    const lines = file ? dueHunks(file).map((hunk) => hunk.line) : [];
    const line = (step > 0 ? lines : lines.reverse()).find(
      (it) => distance > 0 || (it - from.line) * step > 0,
    );
    if (file && line) {
      await diff.open({ ...targets.whole(repository), file, line });
      return true;
    }
  }
  return false;
}

/**
 * @param {Workspace} workspace
 * @param {1 | -1} step
 */
async function go(workspace, step) {
  const { repository } = await targets.ofVerdict(workspace, undefined);
  const editor = vscode.window.activeTextEditor;
  const from = {
    path: editor && repository.fileAt(editor.document.uri)?.path,
    line: (editor?.selection.active.line ?? 0) + 1,
  };
  if (!(await goFrom(repository, from, step))) {
    throw new targets.Hint("no hunk is left; the view has the files that have none");
  }
}

module.exports = { go, goFrom };
