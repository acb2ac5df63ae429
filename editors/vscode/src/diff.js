// The editor's own diff, against a baseline that the binary prints. What is kept, folded or another
// turn's is on both sides, and so is no difference.

const vscode = require("vscode");
const binary = require("./binary");
const { Hint } = require("./target");
const { dueHunks } = require("./verdict");

/** @import { Target } from "./target" */
/** @import { File } from "./verdict" */
/** @import { Workspace } from "./workspace" */

const SCHEME = "jev-lens";

/** The query of the side that stands for a deleted file. */
const GONE = "gone";

/**
 * What decides the bytes of a side.
 * @param {Workspace} workspace
 * @param {vscode.Uri} uri
 */
function sourceOf(workspace, uri) {
  const repository = workspace.repositoryOf(uri);
  const file = repository?.fileAt(uri);
  if (!repository?.shown || !file || uri.query === GONE) {
    return { key: "" };
  }
  const flags = [
    ...(workspace.showsFolds ? [] : ["--fold"]),
    ...(repository.isNarrowed ? ["--turn=last"] : []),
  ];
  const args = [...flags, "--", file.path];
  return {
    key: JSON.stringify([repository.shown.id, args, dueHunks(file).map((it) => it.id)]),
    root: repository.root,
    args,
  };
}

/**
 * A file system rather than a provider of text, so that the editor decodes both sides alike.
 * @param {Workspace} workspace
 */
function start(workspace) {
  /** @type {vscode.EventEmitter<vscode.FileChangeEvent[]>} */
  const changed = new vscode.EventEmitter();
  /** By URI, for those that the editor has asked about. @type {Map<string, { uri: vscode.Uri, key: string, mtime: number }>} */
  const served = new Map();

  /** @param {vscode.Uri} uri */
  async function readFile(uri) {
    await workspace.ready;
    const { root, args } = sourceOf(workspace, uri);
    if (uri.query === GONE) {
      return new Uint8Array();
    }
    // A file that is no longer pending is its own baseline.
    const asItIs = () =>
      Promise.resolve(vscode.workspace.fs.readFile(uri.with({ scheme: "file" }))).catch(
        () => new Uint8Array(),
      );
    return root ? new Uint8Array(await binary.run(root, "baseline", args)) : asItIs();
  }

  /** @param {vscode.Uri} uri */
  async function stat(uri) {
    await workspace.ready;
    const side = served.get(uri.toString()) ?? {
      uri,
      key: sourceOf(workspace, uri).key,
      mtime: Date.now(),
    };
    served.set(uri.toString(), side);
    return { type: vscode.FileType.File, ctime: 0, mtime: side.mtime, size: 0 };
  }

  function update() {
    const events = [];
    for (const side of served.values()) {
      const { key } = sourceOf(workspace, side.uri);
      if (key !== side.key) {
        Object.assign(side, { key, mtime: Math.max(Date.now(), side.mtime + 1) });
        events.push({ type: vscode.FileChangeType.Changed, uri: side.uri });
      }
    }
    changed.fire(events);
  }

  const refuse = () => {
    throw vscode.FileSystemError.NoPermissions("the baseline is read-only");
  };
  const writing = { writeFile: refuse, delete: refuse, rename: refuse, createDirectory: refuse };
  const provider = {
    ...writing,
    onDidChangeFile: changed.event,
    watch: () => ({ dispose() {} }),
    readDirectory: () => [],
    stat,
    readFile,
  };
  return [
    changed,
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
      isReadonly: true,
      isCaseSensitive: true,
    }),
    workspace.onDidChange(update),
  ];
}

/**
 * The line worth seeing first.
 * @param {Target & { file: File }} target
 */
function firstLine({ verdict, file, line }) {
  const finding = verdict.findings.find(
    (it) => it.path === file.path && it.lines && it.code !== "debris",
  );
  const hunks = dueHunks(file);
  return line ?? finding?.lines?.[0] ?? (hunks.find((it) => !it.fold) ?? hunks[0])?.line ?? 1;
}

/** @param {Target & { file: File }} target */
async function open(target) {
  const { repository, file } = target;
  const uri = repository.uriOf(file.path);
  const stat = await Promise.resolve(vscode.workspace.fs.stat(uri)).catch(() => undefined);
  if (stat && stat.type & vscode.FileType.Directory) {
    throw new Hint(`${file.path} is a folder, so it has no diff: ${file.reasons[0]?.text ?? ""}`);
  }
  // It says here why there is none, as for a secret file, which the editor would not.
  await binary.run(repository.root, "baseline", ["--", file.path]);
  const row = firstLine(target) - 1;
  const [left, right] = [
    uri.with({ scheme: SCHEME }),
    stat ? uri : uri.with({ scheme: SCHEME, query: GONE }),
  ];
  const title = `${uri.path.split("/").pop()} (${stat ? "pending" : "deleted"})`;
  await vscode.commands.executeCommand("vscode.diff", left, right, title, {
    selection: new vscode.Range(row, 0, row, 0),
  });
}

/** The right sides of our diffs that are in sight. */
function visibleFiles() {
  const inputs = vscode.window.tabGroups.all.map((group) => group.activeTab?.input);
  return inputs.flatMap((it) =>
    it instanceof vscode.TabInputTextDiff && it.original.scheme === SCHEME ? [it.modified] : [],
  );
}

module.exports = { open, start, visibleFiles };
