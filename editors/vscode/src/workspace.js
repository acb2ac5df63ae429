// The repositories that the workspace's folders and open files are in.

const fs = require("node:fs/promises");
const path = require("node:path");
const vscode = require("vscode");
const binary = require("./binary");
const { Repository } = require("./repository");
const { unquote } = require("./text");

/** The gravest first. Any other tone comes after these. */
const TONES = ["look", "unjudged", "unsure"];

class Workspace {
  /** @type {Map<string, Repository>} By root. */
  #repositories = new Map();
  /** The folders that the binary has been asked about. @type {Set<string>} */
  #asked = new Set();
  #changed = new vscode.EventEmitter();
  onDidChange = this.#changed.event;
  /** Why the binary could not say where anything is. @type {Error | undefined} */
  failure;
  /** Settles once the folders have been looked at. */
  ready = Promise.resolve();
  isReady = false;
  showsFolds = false;

  dispose() {
    for (const repository of this.#repositories.values()) {
      repository.dispose();
    }
    this.#changed.dispose();
  }

  /** Those with a problem or the worst verdict come first. */
  get repositories() {
    const rank = (/** @type {Repository} */ it) => {
      const tone = it.reading.problem ? "look" : it.shown?.labels.tone;
      return tone === undefined
        ? TONES.length + 1
        : TONES.includes(tone)
          ? TONES.indexOf(tone)
          : TONES.length;
    };
    return [...this.#repositories.values()].sort((a, b) => rank(a) - rank(b));
  }

  /**
   * The innermost that holds `uri`.
   * @param {vscode.Uri} uri
   */
  repositoryOf(uri) {
    const holders = this.repositories.filter((it) => it.relative(uri));
    return holders.sort((a, b) => b.root.length - a.root.length)[0];
  }

  redraw() {
    this.#changed.fire(undefined);
  }

  /** Asks the binary about every folder again, since it or its settings may have changed. */
  discover() {
    this.ready = this.ready.then(async () => {
      if (!vscode.workspace.isTrusted) {
        return;
      }
      const folders = (vscode.workspace.workspaceFolders ?? []).map((it) => it.uri.fsPath);
      const isInside = (/** @type {string} */ it) =>
        vscode.workspace.getWorkspaceFolder(vscode.Uri.file(it));
      const inner = this.repositories.map((it) => it.visibleRoot).filter(isInside);
      this.#asked = new Set([...folders, ...inner]);
      this.failure = undefined;
      const found = await Promise.all([...this.#asked].map((folder) => this.#find(folder)));
      for (const [root, repository] of this.#repositories) {
        // A binary that has gone, as during an upgrade, does not take the verdicts with it.
        if (!found.includes(repository) && !this.failure) {
          repository.dispose();
          this.#repositories.delete(root);
        }
      }
      this.isReady = true;
      this.redraw();
    });
    return this.ready;
  }

  /**
   * A folder of the workspace may hold repositories of its own, which an open file leads to.
   * @param {vscode.Uri} uri
   */
  async notice(uri) {
    const top =
      uri.scheme === "file" && this.isReady && vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    for (
      let folder = path.dirname(uri.fsPath);
      top && folder.length > top.length;
      folder = path.dirname(folder)
    ) {
      if (await fs.stat(path.join(folder, ".git")).catch(() => undefined)) {
        if (!this.#asked.has(folder)) {
          this.#asked.add(folder);
          await this.#find(folder);
          this.redraw();
        }
        return;
      }
    }
  }

  /** @param {string} folder */
  async #find(folder) {
    try {
      const paths = await binary.json(folder, "paths");
      if (!paths.root) {
        return undefined;
      }
      const [root, data] = [unquote(paths.root), unquote(paths.data)];
      const linked = path.resolve(folder, path.relative(await fs.realpath(folder), root));
      const visibleRoot = (await fs.realpath(linked)) === root ? linked : root;
      let repository = this.#repositories.get(root);
      if (repository?.data !== data) {
        repository?.dispose();
        repository = new Repository(root, visibleRoot, data, () => this.redraw());
        this.#repositories.set(root, repository);
      }
      await repository.refresh();
      repository.recheck();
      return repository;
    } catch (error) {
      this.failure = /** @type {Error} */ (error);
      return undefined;
    }
  }
}

exports.Workspace = Workspace;
