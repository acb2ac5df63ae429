// What the person does about a verdict. Every change goes through the binary.

const vscode = require("vscode");
const binary = require("./binary");
const diff = require("./diff");
const motion = require("./motion");
const targets = require("./target");
const { count, sentence, unlinked, withoutIcons } = require("./text");

/** @import { Repository } from "./repository" */
/** @import { Target } from "./target" */
/** @import { Workspace } from "./workspace" */

/** A dialog cannot scroll. */
const DETAIL_LINES = 24;

const SAID_MS = 5000;

/**
 * For what needs no answer, and would be noise as a notification.
 * @param {string} words
 */
function say(words) {
  vscode.window.setStatusBarMessage(withoutIcons(`jev-lens: ${words}`), SAID_MS);
}

/**
 * @template T
 * @param {string} title
 * @param {() => Promise<T>} work
 */
function slowly(title, work) {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
}

/**
 * Throws unless the person agrees.
 * @param {string} question
 * @param {string} verb
 * @param {string} detail
 */
async function confirm(question, verb, detail) {
  const lines = detail.trimEnd().split("\n");
  if (lines.length > DETAIL_LINES) {
    lines.splice(
      DETAIL_LINES,
      lines.length,
      `… and ${count(lines.length - DETAIL_LINES, "more line")}`,
    );
  }
  if (
    !(await vscode.window.showWarningMessage(
      unlinked(question),
      { modal: true, detail: lines.join("\n") },
      verb,
    ))
  ) {
    throw new vscode.CancellationError();
  }
}

/** @param {Target} target */
function placesOf({ verdict, isNarrowed, file, hunks }) {
  const places = hunks
    ? hunks.map((hunk) => `--hunk=${hunk.id}`)
    : [...(isNarrowed ? ["--turn=last"] : []), "--", ...(file ? [file.path] : [])];
  return [`--verdict=${verdict.id}`, ...places];
}

/** @param {Target} target */
async function keep(target) {
  const { repository, file, hunks } = target;
  targets.requireSaved(repository, file ? [file.path] : []);
  const wasInSight =
    file && diff.visibleFiles().some((uri) => repository.fileAt(uri)?.path === file.path);
  const said = await binary.run(repository.root, "reviewed", placesOf(target));
  say(
    said
      .toString()
      .trim()
      .replace(/^jev-lens: /, ""),
  );
  await repository.refresh();
  if (wasInSight) {
    await motion.goFrom(repository, { path: file.path, line: hunks?.at(-1)?.line ?? Infinity }, 1);
  }
}

/** @param {Target} target */
async function keepAll(target) {
  const { files, labels } = target.verdict;
  const flagged = files.filter((it) => it.flagged).map((it) => `Flagged: ${it.path}`);
  await confirm(
    `Keep everything that is shown of ${target.repository.name}?`,
    "Keep Everything",
    [labels.size, ...flagged].join("\n"),
  );
  await keep({ ...target, file: undefined, hunks: undefined });
}

/** @param {Target} target */
async function revert(target) {
  const { repository } = target;
  const plan = await binary.json(repository.root, "revert", ["--dry-run", ...placesOf(target)]);
  targets.requireSaved(repository, plan.files);
  await confirm(
    `${sentence(plan.message.replace(/^would /, ""))}?`,
    "Revert",
    [...plan.left, plan.patch].join("\n"),
  );
  const report = await slowly("Reverting", () =>
    binary.json(repository.root, "revert", ["--yes", ...placesOf(target)]),
  );
  say(`${report.message}; the agent hears of it with your next prompt`);
}

/** @param {Target} target */
async function strip({ repository, verdict, file, debris }) {
  const items = debris ? [debris] : verdict.debris.filter((it) => !file || it.file === file.path);
  if (items.length === 0) {
    throw new targets.Hint("there is no debris to strip here");
  }
  targets.requireSaved(
    repository,
    items.map((it) => it.file),
  );
  // One item is chosen on its own line, which is confirmation enough.
  if (!debris) {
    const lines = items.flatMap((it) =>
      it.lines.map((line, nth) => `${it.file}:${it.line + nth}  ${line.trim()}`),
    );
    await confirm(`Strip ${count(items.length, "debris item")}?`, "Strip", lines.join("\n"));
  }
  const args = [
    "--yes",
    `--verdict=${verdict.id}`,
    ...items.map((it) => `--only=${it.file}:${it.line}`),
  ];
  const report = await slowly("Stripping", () => binary.json(repository.root, "strip", args));
  if (report.skipped.length > 0) {
    throw new targets.Hint(report.message);
  }
  say(report.message);
}

/** @param {Repository} repository */
async function undo(repository) {
  const latest = await binary.json(repository.root, "undo", ["--dry-run"]);
  targets.requireSaved(repository, latest.files);
  if (latest.files.length > 0) {
    await confirm(
      `Take back ${latest.what}?`,
      "Take Back",
      `This rewrites:\n${latest.files.join("\n")}`,
    );
  }
  say(
    (
      await slowly("Undoing", () =>
        binary.json(repository.root, "undo", ["--yes", `--event=${latest.event}`]),
      )
    ).message,
  );
}

/** @param {Target} target */
async function explain({ repository, file, line }) {
  const place = file ? ["--", line ? `${file.path}:${line}` : file.path] : [];
  // It ends with 1 when not all was read, and its last line then says why.
  const ask = () =>
    binary
      .run(repository.root, "explain", place)
      .catch((error) => (error.stdout?.length ? error.stdout : Promise.reject(error)));
  const parts = (await slowly("The reviewer is reading", ask)).toString().trim().split("\n\n");
  const words = parts
    .slice(0, parts.length > 1 ? 1 : 0)
    .concat(parts.slice(-1))
    .join(" · ")
    .replace(/\s+/g, " ");
  vscode.window
    .showInformationMessage(unlinked(words), ...(parts.length > 1 ? ["Show Problems"] : []))
    .then((answer) => answer && vscode.commands.executeCommand("workbench.actions.view.problems"));
}

/**
 * @param {Target} target
 * @param {"right" | "wrong"} answer
 */
async function label({ repository, file, debris, rule, line, code }, answer) {
  const place = debris?.line ?? (code === "model" ? line : undefined);
  const subject = rule
    ? [`--rule=${rule}`]
    : [`--file=${file?.path}`, ...(place ? [`--line=${place}`] : [])];
  say((await binary.json(repository.root, "feedback", [...subject, answer])).message);
}

/**
 * @param {Repository} repository
 * @param {string[]} args
 */
async function send(repository, args) {
  const report = await binary.json(repository.root, "send", args).catch(async (error) => {
    // The binary found no clipboard, as on a remote host. The window has one.
    if (!error.message.startsWith("no session is alive")) {
      throw error;
    }
    const { text } = await binary.json(repository.root, "send", ["--print", ...args]);
    await vscode.env.clipboard.writeText(text);
    return { message: "no agent is running here, so the message is on the clipboard" };
  });
  const left = report.notes_left
    ? ` ${count(report.notes_left.length, "note")} did not fit; send again after your next prompt.`
    : "";
  vscode.window.showInformationMessage(unlinked(`${sentence(report.message)}.${left}`));
}

/** @param {Workspace} workspace */
function commands(workspace) {
  const ofVerdict = (/** @type {unknown} */ argument) => targets.ofVerdict(workspace, argument);
  const ofFile = (/** @type {unknown} */ argument) => targets.ofFile(workspace, argument);
  const ofHunks = (/** @type {unknown} */ argument) => targets.ofHunks(workspace, argument);
  const isInPendingFile = () => {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return uri && workspace.repositoryOf(uri)?.fileAt(uri);
  };
  const folder = () => workspace.repositories[0]?.root ?? "/";

  /** @param {boolean} isWanted */
  async function showLastTurn(isWanted) {
    await Promise.all(workspace.repositories.map((it) => it.showLastTurn(isWanted)));
    if (isWanted && !workspace.repositories.some((it) => it.isNarrowed)) {
      throw new targets.Hint("nothing of the last turn is pending");
    }
  }

  /** @param {boolean} isWanted */
  function showFolds(isWanted) {
    workspace.showsFolds = isWanted;
    workspace.redraw();
  }

  /** @type {Record<string, (argument?: unknown) => unknown>} */
  const all = {
    async review(argument) {
      const target = targets.whole((await ofVerdict(argument)).repository);
      await vscode.commands.executeCommand("jevLens.pending.focus");
      const file = target.verdict.files.find((it) => it.hunks.length > 0);
      await (file && diff.open({ ...target, file }));
    },
    open: (argument) => diff.open(ofFile(argument)),
    next: () => motion.go(workspace, 1),
    previous: () => motion.go(workspace, -1),
    keep: (argument) => keep(ofHunks(argument)),
    keepFile: (argument) => keep(ofFile(argument)),
    keepAll: async (argument) => keepAll(await ofVerdict(argument)),
    revert: (argument) => revert(ofHunks(argument)),
    revertFile: (argument) => revert(ofFile(argument)),
    revertTurn: async () => revert({ ...(await ofVerdict(undefined)), isNarrowed: true }),
    undo: async () => undo(await targets.repository(workspace)),
    strip: (argument) => strip(ofFile(argument)),
    stripAll: async () => strip(await ofVerdict(undefined)),
    explain: async (argument) =>
      explain(
        targets.given(argument) ??
          (isInPendingFile() ? ofFile(argument) : await ofVerdict(argument)),
      ),
    wrong: (argument) => label(targets.given(argument) ?? ofFile(argument), "wrong"),
    right: (argument) => label(targets.given(argument) ?? ofFile(argument), "right"),
    async judge() {
      const { root } = await targets.repository(workspace);
      say(
        (await slowly("Judging", () => binary.json(root, "judge", ["--force"])))?.headline ??
          "nothing is pending",
      );
    },
    async dismiss(argument) {
      const { repository, verdict } = await ofVerdict(argument);
      await binary.run(repository.root, "dismiss", [`--verdict=${verdict.id}`]);
    },
    async sendNotes() {
      const hasUnsent = (/** @type {Repository} */ it) =>
        it.notes.some((note) => note.state === "unsent");
      const holders = workspace.repositories.filter(hasUnsent);
      if (holders.length === 0) {
        throw new targets.Hint("you have no unsent note");
      }
      await Promise.all(holders.map((it) => send(it, ["--notes"])));
    },
    async sendFindings(argument) {
      const { repository, file } = await ofVerdict(argument);
      await send(repository, file ? ["--", file.path] : []);
    },
    // The menu of the view passes the row that has the focus, which is not what is meant.
    sendAll: async (argument) => send((await ofVerdict(argument)).repository, []),
    showLastTurn: () => showLastTurn(true),
    showEverything: () => showLastTurn(false),
    showFolds: () => showFolds(true),
    hideFolds: () => showFolds(false),
    setup: () => binary.converse(folder(), "setup"),
    doctor: () => binary.converse(folder(), "doctor"),
    retry: () => workspace.discover(),
  };
  return all;
}

module.exports = { commands };
