// The view of work that is pending in other worktrees and branches.

const path = require("node:path");
const vscode = require("vscode");
const binary = require("./binary");
const { iconOf } = require("./tree");

/** @import { Workspace } from "./workspace" */

/**
 * @typedef {object} Row One of `jev-lens status`.
 * @property {string} repo
 * @property {string | null} branch
 * @property {boolean} checked_out
 * @property {string} level
 * @property {string} headline
 */

/**
 * @param {Row} row
 * @returns {vscode.TreeItem}
 */
function itemOf({ repo, branch, checked_out, level, headline }) {
  const open = {
    command: "vscode.openFolder",
    title: "Open",
    arguments: [vscode.Uri.file(repo), { forceNewWindow: true }],
  };
  return {
    label: checked_out ? path.basename(repo) : `Branch ${branch}`,
    description: headline,
    tooltip: `${headline}\n${checked_out ? `Opens ${repo} in a new window.` : "Switch to this branch to review it."}`,
    iconPath: iconOf(level),
    command: checked_out ? open : undefined,
  };
}

/** @param {Workspace} workspace */
function start(workspace) {
  const changed = new vscode.EventEmitter();
  /** @type {Row[]} */
  let rows = [];
  let [requests, seen] = [0, ""];

  async function update() {
    const [request, { repositories }] = [++requests, workspace];
    const lists = await Promise.all(
      repositories.map((it) => binary.json(it.root, "status").catch(() => [])),
    );
    if (request === requests) {
      const isOpen = (/** @type {Row} */ row) =>
        row.checked_out && repositories.some((it) => it.root === row.repo);
      const others = lists.flat().filter((row) => !isOpen(row));
      rows = [...new Map(others.map((row) => [`${row.repo}\0${row.branch}`, row])).values()];
      vscode.commands.executeCommand("setContext", "jevLens.hasWorkElsewhere", rows.length > 0);
      changed.fire(undefined);
    }
  }

  // Keeping a hunk changes nothing elsewhere.
  function updateIfNew() {
    const now = workspace.repositories.map((it) => `${it.root} ${it.reading.verdict?.id}`).join();
    if (now !== seen) {
      seen = now;
      update();
    }
  }

  const provider = {
    onDidChangeTreeData: changed.event,
    getChildren: () => rows,
    getTreeItem: itemOf,
  };
  return [
    changed,
    vscode.window.registerTreeDataProvider("jevLens.elsewhere", provider),
    workspace.onDidChange(updateIfNew),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && update()),
  ];
}

module.exports = { start };
