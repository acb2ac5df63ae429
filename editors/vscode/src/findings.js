// The verdict's findings as diagnostics, with quick fixes that strip debris.

const vscode = require("vscode");
const { whole } = require("./target");

/** @import { Repository } from "./repository" */
/** @import { Finding } from "./verdict" */
/** @import { Workspace } from "./workspace" */

const SOURCE = "jev-lens";

/** The editor ends a range where its line does. */
const LINE_END = 2 ** 20;

/** @type {Record<string, vscode.DiagnosticSeverity>} */
const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
};

/**
 * @param {Repository} repository
 * @param {Finding} finding
 */
function diagnosticOf(repository, { lines = [1, 1], text, severity, code, other }) {
  // A whole hunk underlined could not be read.
  const last = code === "debris" ? lines[1] : lines[0];
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(lines[0] - 1, 0, last - 1, LINE_END),
    text,
    SEVERITIES[severity] ?? vscode.DiagnosticSeverity.Information,
  );
  const place =
    other &&
    new vscode.Location(repository.uriOf(other.path), new vscode.Position(other.line - 1, 0));
  return Object.assign(diagnostic, {
    source: SOURCE,
    code,
    tags: code === "debris" ? [vscode.DiagnosticTag.Unnecessary] : [],
    relatedInformation: place && [
      new vscode.DiagnosticRelatedInformation(place, "The other place"),
    ],
  });
}

/**
 * @param {Workspace} workspace
 * @param {vscode.TextDocument} document
 * @param {vscode.CodeActionContext} context
 */
function fixes(workspace, document, context) {
  const repository = workspace.repositoryOf(document.uri);
  const file = repository?.fileAt(document.uri);
  const diagnostic = context.diagnostics.find((it) => it.source === SOURCE && it.code === "debris");
  if (!repository || !file || !diagnostic) {
    return [];
  }
  const all = { ...whole(repository), file };
  const items = all.verdict.debris.filter((it) => it.file === file.path);
  const debris = items.find((it) => it.line === diagnostic.range.start.line + 1);
  /** @type {[unknown, string, string, object][]} */
  const offers = [
    [debris, "Strip this debris", "strip", { ...all, debris }],
    [items.length > 1, `Strip all ${items.length} debris items in this file…`, "strip", all],
    [debris, "Record that this is no debris", "wrong", { ...all, debris }],
  ];
  return offers
    .filter(([applies]) => applies)
    .map(([, title, name, target], index) => ({
      title,
      kind: vscode.CodeActionKind.QuickFix,
      diagnostics: [diagnostic],
      isPreferred: index === 0 && Boolean(debris),
      command: { title, command: `jevLens.${name}`, arguments: [{ target }] },
    }));
}

/** @param {Workspace} workspace */
function start(workspace) {
  const collection = vscode.languages.createDiagnosticCollection(SOURCE);
  /** @type {NodeJS.Timeout | undefined} */
  let timer;

  function draw() {
    /** @type {[vscode.Uri, vscode.Diagnostic[]][]} */
    const entries = workspace.repositories.flatMap((repository) =>
      (repository.shown?.findings ?? []).flatMap((finding) =>
        finding.path ? [[repository.uriOf(finding.path), [diagnosticOf(repository, finding)]]] : [],
      ),
    );
    collection.clear();
    collection.set(entries);
  }

  /** @type {vscode.CodeActionProvider} */
  const provider = {
    provideCodeActions: (document, _, context) => fixes(workspace, document, context),
  };
  return [
    collection,
    vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    // The view is drawn first.
    workspace.onDidChange(() => {
      clearTimeout(timer);
      timer = setTimeout(draw, 100);
    }),
    { dispose: () => clearTimeout(timer) },
  ];
}

module.exports = { start };
