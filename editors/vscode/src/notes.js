// The person's notes as comment threads. A body is a plain string, which is never read as Markdown.

const vscode = require("vscode");
const binary = require("./binary");
const { Hint, given, linesOf, requireSaved } = require("./target");

/** @import { Note, Repository } from "./repository" */
/** @import { Workspace } from "./workspace" */

/** @typedef {vscode.Comment & { note: [Repository, Note], thread: vscode.CommentThread }} Comment */

const { Editing, Preview } = vscode.CommentMode;
const PLACEHOLDER = "What should the agent know or do?";

/**
 * @param {Workspace} workspace
 * @param {vscode.Uri} uri
 * @param {vscode.Range} range
 * @param {string} words
 */
async function write(workspace, uri, range, words) {
  const repository = workspace.repositoryOf(uri);
  if (!repository || uri.scheme !== "file") {
    throw new Hint("a note goes on a line of a file in the repository");
  }
  requireSaved(repository, [repository.relative(uri) ?? ""]);
  await binary.json(repository.root, "note", [
    `--message=${words}`,
    "--",
    `${uri.fsPath}:${linesOf(range).join("-")}`,
  ]);
  return repository;
}

/**
 * For a box that the editor has emptied by the time that writing fails.
 * @type {typeof write}
 */
function writeOrCopy(workspace, uri, range, words) {
  return write(workspace, uri, range, words).catch(async (error) => {
    await vscode.env.clipboard.writeText(words);
    throw new Hint(`${error.message}. Your words are on the clipboard`);
  });
}

/**
 * The hunk of a bar, or else the selection.
 * @param {unknown} argument
 * @returns {[vscode.Uri, vscode.Range]}
 */
function placeFor(argument) {
  const { repository, file, hunks: [hunk] = [] } = given(argument) ?? {};
  if (repository && file && hunk) {
    return [repository.uriOf(file.path), new vscode.Range(hunk.line - 1, 0, hunk.end_line - 1, 1)];
  }
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") {
    throw new Hint("put the cursor on a line of the file, or of the right side of its diff");
  }
  return [editor.document.uri, editor.selection];
}

/** @param {[Repository, Note]} note */
async function remove([repository, { number }]) {
  await binary.json(repository.root, "note", [`--remove=${number}`]);
  await repository.refresh();
}

/** @param {Workspace} workspace */
function start(workspace) {
  const controller = vscode.comments.createCommentController("jevLens.notes", "jev-lens notes");
  controller.options = {
    prompt: "Write a note for the agent",
    placeHolder: PLACEHOLDER,
  };
  /** @type {Map<string, vscode.CommentThread>} */
  let threads = new Map();
  let pending = "";

  /** @type {vscode.CommentingRangeProvider} */
  const ranges = {
    provideCommentingRanges: ({ uri, lineCount }) =>
      uri.scheme === "file" && workspace.repositoryOf(uri)?.fileAt(uri)
        ? [new vscode.Range(0, 0, lineCount - 1, 0)]
        : [],
  };

  /**
   * @param {Repository} repository
   * @param {Note} note
   */
  function threadOf(repository, note) {
    const thread = controller.createCommentThread(
      repository.uriOf(note.path),
      new vscode.Range(note.line - 1, 0, note.end_line - 1, note.end_line > note.line ? 1 : 0),
      [],
    );
    const comment = {
      body: note.text,
      mode: Preview,
      author: { name: "You" },
      label: note.label,
      note: [repository, note],
      thread,
    };
    const collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return Object.assign(thread, {
      comments: [comment],
      label: `Note ${note.number}`,
      canReply: false,
      contextValue: note.state,
      collapsibleState,
    });
  }

  function draw() {
    const wanted = new Map();
    for (const repository of workspace.repositories) {
      for (const note of repository.notes) {
        const key = JSON.stringify([repository.root, note]);
        wanted.set(key, threads.get(key) ?? threadOf(repository, note));
      }
    }
    for (const [key, thread] of threads) {
      // One that is being edited holds words that are nowhere else.
      if (!wanted.has(key) && thread.comments[0].mode === Editing) {
        wanted.set(key, thread);
      } else if (!wanted.has(key)) {
        thread.dispose();
      }
    }
    threads = wanted;
    // Setting it again has the editor ask again where notes can go.
    const now = JSON.stringify(
      workspace.repositories.map((it) => it.shown?.files.map((file) => file.path)),
    );
    if (now !== pending) {
      pending = now;
      controller.commentingRangeProvider = ranges;
    }
  }

  /**
   * @param {Comment} comment
   * @param {vscode.CommentMode} mode
   * @param {string} body
   */
  function show(comment, mode, body) {
    comment.thread.comments = [Object.assign(comment, { mode, body })];
    draw();
  }

  const commands = {
    /**
     * The editor's own "Add Comment" would only toggle a bar or a note that is on the same line.
     * @param {unknown} argument A hunk's bar, or nothing that matters.
     */
    async note(argument) {
      const [uri, range] = placeFor(argument);
      const [first, last] = linesOf(range);
      const words = await vscode.window.showInputBox({
        title: `Note on ${first === last ? `line ${first}` : `lines ${first}-${last}`}`,
        placeHolder: PLACEHOLDER,
        ignoreFocusOut: true,
      });
      if (words?.trim()) {
        await (await writeOrCopy(workspace, uri, range, words)).refresh();
      }
    },
    /** @param {vscode.CommentReply} reply */
    async saveNote({ thread, text }) {
      const repository = await writeOrCopy(workspace, thread.uri, thread.range, text);
      thread.dispose();
      await repository.refresh();
    },

    /** @param {vscode.CommentReply} reply */
    discardNote: ({ thread }) => thread.dispose(),

    /** @param {Comment} comment */
    editNote: (comment) => show(comment, Editing, comment.note[1].text),

    /** @param {Comment} comment */
    cancelNote: (comment) => show(comment, Preview, comment.note[1].text),

    /** @param {Comment} comment */
    async updateNote(comment) {
      await write(workspace, comment.thread.uri, comment.thread.range, String(comment.body));
      show(comment, Preview, String(comment.body));
      await remove(comment.note);
    },

    /** @param {{ note: [Repository, Note] }} holder A comment, or a row of the view. */
    async removeNote({ note }) {
      if (
        await vscode.window.showWarningMessage(
          "Remove this note?",
          { modal: true, detail: note[1].text },
          "Remove",
        )
      ) {
        await remove(note);
      }
    },
  };
  return { commands, disposables: [controller, workspace.onDidChange(draw)] };
}

module.exports = { start };
