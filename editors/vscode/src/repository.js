// One work tree: its verdict and notes as they are now.

const path = require("node:path");
const vscode = require("vscode");
const binary = require("./binary");
const { unlinked, unquote } = require("./text");
const verdicts = require("./verdict");
const { watch } = require("./watch");

/** @import { File, Reading, Verdict } from "./verdict" */

/**
 * @typedef {object} Note
 * @property {number} number
 * @property {string} path
 * @property {number} line
 * @property {number} end_line
 * @property {string} text
 * @property {string} state
 * @property {string} label
 */

class Repository {
  /** @type {Reading} */
  reading = {};
  /** The verdict, or the share of the last turn. @type {Verdict | undefined} */
  shown;
  /** Whether `shown` is that share. */
  isNarrowed = false;
  /** @type {Note[]} */
  notes = [];
  /** The paths as the verdict first had them, since keeping a flagged hunk moves its file down. @type {string[]} */
  order = [];

  /** @type {Map<string, File>} By file name. */
  #files = new Map();
  #refreshing = Promise.resolve();
  #rechecks = 0;
  #wantsLastTurn = false;
  #onChange;
  #watcher;

  /**
   * @param {string} root The work tree's real path.
   * @param {string} visibleRoot The same, through any link by which the workspace was opened.
   * @param {string} data
   * @param {() => void} onChange
   */
  constructor(root, visibleRoot, data, onChange) {
    this.root = root;
    this.visibleRoot = visibleRoot;
    this.data = data;
    this.#onChange = onChange;
    const complain = (/** @type {Error} */ error) =>
      vscode.window.showWarningMessage(
        unlinked(
          `jev-lens: new verdicts will only appear when the window gains focus: ${error.message}`,
        ),
      );
    this.#watcher = watch(data, ["verdict.json", "state.json"], () => this.refresh(), complain);
  }

  dispose() {
    this.#watcher.dispose();
  }

  get name() {
    return path.basename(this.root);
  }

  /** @param {string} file As the verdict spells it. */
  uriOf(file) {
    return vscode.Uri.file(path.join(this.visibleRoot, unquote(file)));
  }

  /**
   * The path of `uri` below the root, if it is there.
   * @param {vscode.Uri} uri
   */
  relative(uri) {
    const root = [this.visibleRoot, this.root].find((it) => uri.fsPath.startsWith(it + path.sep));
    return root && uri.fsPath.slice(root.length + 1);
  }

  /** @param {vscode.Uri} uri */
  fileAt(uri) {
    return this.#files.get(this.relative(uri) ?? "");
  }

  /** @param {boolean} isWanted */
  showLastTurn(isWanted) {
    this.#wantsLastTurn = isWanted;
    return this.refresh();
  }

  /** Reads the files again. One reading waits for another, so that an older one never wins. */
  refresh() {
    this.#refreshing = this.#refreshing
      .then(() => this.#read())
      .catch((error) => console.error(error));
    return this.#refreshing;
  }

  async #read() {
    const [before, now] = [this.reading, await verdicts.read(this.data)];
    const stamp = (/** @type {Reading} */ it) =>
      JSON.stringify({
        ...it,
        verdict: it.verdict && [it.verdict.id, it.verdict.revision, it.verdict.stale],
      });
    // Hooks rewrite state.json at each edit of the agent's, which leaves the rest as it was.
    if (stamp(now) === stamp(before) && this.isNarrowed === this.#wantsLastTurn) {
      return;
    }
    /** @type {Verdict | undefined} */
    const turn =
      this.#wantsLastTurn && now.verdict
        ? await binary.json(this.root, "show", ["--turn=last"]).catch(() => undefined)
        : undefined;
    // Once that turn is settled, the rest is shown again.
    this.#wantsLastTurn = this.isNarrowed = Boolean(turn);
    [this.reading, this.shown] = [now, turn ?? now.verdict];
    this.#files = new Map(this.shown?.files.map((file) => [unquote(file.path), file]));
    const kept = now.verdict?.id === before.verdict?.id ? this.order : [];
    this.order = [...new Set([...kept, ...(now.verdict?.files.map((file) => file.path) ?? [])])];
    this.#onChange();
    if (now.notesId !== before.notesId || now.verdict?.id !== before.verdict?.id) {
      await this.readNotes();
    }
  }

  /** If the binary cannot list them, they stay as they were. */
  async readNotes() {
    const notes = this.reading.notesId
      ? await binary.json(this.root, "note").catch(() => this.notes)
      : [];
    if (JSON.stringify(notes) !== JSON.stringify(this.notes)) {
      this.notes = notes;
      this.#onChange();
    }
  }

  /**
   * Has the binary look at the repository again, which rewrites a verdict that edits have made stale
   * or that a commit has settled. Nobody asked for this, so a failure is not worth a message.
   */
  async recheck() {
    await this.refresh();
    if (!this.reading.hasRun || this.#rechecks++ > 0) {
      return;
    }
    for (let seen = 0; seen < this.#rechecks; ) {
      seen = this.#rechecks;
      await binary.run(this.root, "show").catch(() => undefined);
      await this.readNotes();
    }
    this.#rechecks = 0;
  }
}

exports.Repository = Repository;
