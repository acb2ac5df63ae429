// The extension draws `verdict.json` and calls the binary. It holds no rule of its own.

const vscode = require("vscode");
const actions = require("./actions");
const diff = require("./diff");
const elsewhere = require("./elsewhere");
const findings = require("./findings");
const hunks = require("./hunks");
const notes = require("./notes");
const status = require("./status");
const { Hint } = require("./target");
const { unlinked } = require("./text");
const tree = require("./tree");
const { Workspace } = require("./workspace");

/**
 * Registers a command whose failures are told in the binary's own words.
 * @param {[string, (argument: any) => unknown]} command
 */
function register([name, action]) {
  return vscode.commands.registerCommand(`jevLens.${name}`, async (argument) => {
    try {
      await action(argument);
    } catch (error) {
      const show =
        error instanceof Hint ? vscode.window.showWarningMessage : vscode.window.showErrorMessage;
      if (!(error instanceof vscode.CancellationError)) {
        show(unlinked(`jev-lens: ${/** @type {Error} */ (error).message}`));
      }
    }
  });
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const workspace = new Workspace();
  const noting = notes.start(workspace);
  const discover = () => workspace.discover();
  const notice = (/** @type {vscode.TextEditor | undefined} */ editor) =>
    editor && workspace.notice(editor.document.uri);
  context.subscriptions.push(
    workspace,
    ...status.start(workspace, context.workspaceState),
    ...tree.start(workspace),
    ...elsewhere.start(workspace),
    ...diff.start(workspace),
    ...hunks.start(workspace),
    ...findings.start(workspace),
    ...noting.disposables,
    ...Object.entries({ ...actions.commands(workspace), ...noting.commands }).map(register),
    vscode.workspace.onDidGrantWorkspaceTrust(discover),
    vscode.workspace.onDidChangeWorkspaceFolders(discover),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("jevLens.path") && discover(),
    ),
    // Meanwhile the person may have committed, installed the binary or made a repository.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && discover()),
    vscode.window.onDidChangeActiveTextEditor(notice),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => workspace.repositoryOf(uri)?.recheck()),
  );
  discover().then(() => notice(vscode.window.activeTextEditor));
}

module.exports = { activate };
