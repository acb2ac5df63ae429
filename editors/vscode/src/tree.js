// The view of pending work: what concerns the whole change, then the files, worst first.

const path = require("node:path");
const vscode = require("vscode");
const { CannotRun } = require("./binary");
const { whole } = require("./target");
const { count, sentence, unlinked } = require("./text");
const { dueHunks, nameOf } = require("./verdict");

/** @import { Note, Repository } from "./repository" */
/** @import { Target } from "./target" */
/** @import { File, Finding, Hunk, Remark } from "./verdict" */
/** @import { Workspace } from "./workspace" */

/** @typedef {vscode.TreeItem & { target?: Target, note?: [Repository, Note], children?: () => Node[] }} Node */

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** Remarks in these tones go below the files. Any other, even an unknown one, goes above them. */
const CALM = ["ok", "plain", "muted"];

/** A shape and a colour for each tone and severity. @type {Record<string, [string, string]>} */
const ICONS = {
  look: ["error", "problemsErrorIcon.foreground"],
  error: ["error", "problemsErrorIcon.foreground"],
  unsure: ["warning", "problemsWarningIcon.foreground"],
  warning: ["warning", "problemsWarningIcon.foreground"],
  unjudged: ["question", "problemsWarningIcon.foreground"],
  note: ["info", "problemsInfoIcon.foreground"],
  ok: ["pass", "testing.iconPassed"],
};

/**
 * @param {string} tone
 * @param {vscode.ThemeIcon} otherwise
 */
function iconOf(tone, otherwise = new vscode.ThemeIcon("circle-small")) {
  return ICONS[tone]
    ? new vscode.ThemeIcon(ICONS[tone][0], new vscode.ThemeColor(ICONS[tone][1]))
    : otherwise;
}

/**
 * A row that opens its place in the diff.
 * @param {Target} target
 * @param {Node} node
 * @returns {Node}
 */
function opening(target, node) {
  return {
    ...node,
    target,
    command: target.file && {
      command: "jevLens.open",
      title: "Open Diff",
      arguments: [{ target }],
    },
  };
}

/**
 * @param {Target} all
 * @param {Remark} remark
 */
function remarkNode(all, { topic, tone, text, rule, line, path: place }) {
  const file = all.verdict.files.find((it) => it.path === place);
  return opening(
    { ...all, rule, file, line },
    {
      label: text,
      description: topic,
      tooltip: text,
      iconPath: iconOf(tone),
      contextValue: rule && "rule",
    },
  );
}

/**
 * @param {Target & { file: File }} target
 * @param {Finding} finding
 */
function findingNode(target, { code, text, lines, severity }) {
  const line = lines?.[0];
  const debris =
    code === "debris"
      ? target.verdict.debris.find((it) => it.file === target.file.path && it.line === line)
      : undefined;
  return opening(
    { ...target, line, code, debris },
    {
      label: debris ? debris.lines[0].trim() : text,
      description: [line && `line ${line}`, debris && text].filter(Boolean).join(" · "),
      tooltip: debris ? debris.lines.join("\n") : text,
      iconPath: debris ? new vscode.ThemeIcon("trash") : iconOf(severity),
      contextValue: debris ? "debris" : "finding",
    },
  );
}

/**
 * @param {Target} target
 * @param {Hunk} hunk
 */
function hunkNode(target, hunk) {
  const color = hunk.flagged ? new vscode.ThemeColor("problemsErrorIcon.foreground") : undefined;
  const details = [`+${hunk.added} -${hunk.removed}`, hunk.flagged && "flagged", hunk.aside];
  return opening(
    { ...target, hunks: [hunk], line: hunk.line },
    {
      label: nameOf(hunk),
      description: details.filter(Boolean).join(" · "),
      iconPath: new vscode.ThemeIcon(hunk.fold ? "fold" : "diff", color),
      contextValue: "hunk",
    },
  );
}

/**
 * @param {Target} all
 * @param {File} file
 * @param {Finding[]} findings
 * @param {boolean} isOpen
 */
function fileNode(all, file, findings, isOpen) {
  const [target, { labels }] = [{ ...all, file }, file];
  const folder = path.posix.dirname(file.path);
  const details = [
    file.flagged && labels.kind,
    `+${file.added} -${file.removed}`,
    folder !== "." && folder,
    ...labels.asides,
  ];
  const isDebris = (/** @type {Finding} */ it) => it.code === "debris";
  return opening(target, {
    id: `${all.repository.root}\0${file.path}\0${file.flagged}`,
    label: path.posix.basename(file.path),
    description: details.filter(Boolean).join(" · "),
    tooltip: [
      `${file.path} ${labels.standing}.`,
      ...file.reasons.map((it) => it.text),
      labels.debris,
    ]
      .filter(Boolean)
      .join("\n"),
    resourceUri: all.repository.uriOf(file.path),
    iconPath: iconOf(labels.tone, vscode.ThemeIcon.File),
    contextValue: ["file", file.flagged && "flagged", labels.debris && "hasDebris"]
      .filter(Boolean)
      .join(" "),
    collapsibleState:
      findings.length + file.hunks.length === 0 ? undefined : isOpen ? Expanded : Collapsed,
    children: () => [
      ...findings.filter((it) => !isDebris(it)).map((it) => findingNode(target, it)),
      ...dueHunks(file).map((hunk) => hunkNode(target, hunk)),
      ...findings.filter(isDebris).map((it) => findingNode(target, it)),
    ],
  });
}

/**
 * @param {Repository} repository
 * @returns {Node[]}
 */
function notesNodes(repository) {
  const node = (/** @type {Note} */ note) => ({
    label: note.text.replace(/\s+/g, " "),
    description: `${note.path}:${note.line} · ${note.label}`,
    tooltip: note.text,
    iconPath: new vscode.ThemeIcon("comment"),
    contextValue: "note",
    note: /** @type {[Repository, Note]} */ ([repository, note]),
    command: {
      command: "vscode.open",
      title: "Open",
      arguments: [
        repository.uriOf(note.path),
        { selection: new vscode.Range(note.line - 1, 0, note.line - 1, 0) },
      ],
    },
  });
  const group = {
    id: `${repository.root}\0\0notes`,
    label: "Your notes",
    collapsibleState: Expanded,
    children: () => repository.notes.map(node),
  };
  return repository.notes.length > 0 ? [group] : [];
}

/**
 * @param {Repository} repository
 * @returns {Node[]}
 */
function nodesOf(repository) {
  const { problem } = repository.reading;
  if (problem || !repository.shown) {
    const row = { label: problem, tooltip: problem, iconPath: iconOf("error") };
    return [...(problem ? [row] : []), ...notesNodes(repository)];
  }
  const all = whole(repository);
  const { files, findings, labels, prompts } = all.verdict;
  /** @type {Map<string | undefined, Finding[]>} */
  const byPath = new Map();
  for (const finding of findings) {
    byPath.set(finding.path, [...(byPath.get(finding.path) ?? []), finding]);
  }
  const remarks = (/** @type {boolean} */ areCalm) =>
    labels.remarks
      .filter((it) => CALM.includes(it.tone) === areCalm)
      .map((it) => remarkNode(all, it));
  const about = () => [
    { label: labels.judge, description: "judge" },
    ...remarks(true),
    ...prompts.map((text, index) => ({
      label: text.replace(/\s+/g, " "),
      description: `prompt ${index + 1}`,
      tooltip: text,
    })),
  ];
  return [
    ...remarks(false),
    ...notesNodes(repository),
    ...files.map((file, index) =>
      fileNode(all, file, byPath.get(file.path) ?? [], file.flagged && index < 10),
    ),
    {
      id: `${repository.root}\0\0about`,
      label: "Checks, rules and prompts",
      collapsibleState: Collapsed,
      children: about,
    },
  ];
}

/** @param {Workspace} workspace */
function withSomething(workspace) {
  return workspace.repositories.filter(
    (it) => it.shown || it.reading.problem || it.notes.length > 0,
  );
}

/**
 * @param {Workspace} workspace
 * @returns {Node[]}
 */
function roots(workspace) {
  const { failure, repositories } = workspace;
  // A welcome text tells of a missing binary, while there is nothing else to show.
  const isWelcomed = failure instanceof CannotRun && repositories.length === 0;
  const fault =
    failure && !isWelcomed
      ? [{ label: failure.message, tooltip: failure.message, iconPath: iconOf("error") }]
      : [];
  const node = (/** @type {Repository} */ it) => ({
    id: it.root,
    label: it.name,
    description: it.shown && `${it.shown.labels.answer} · ${it.shown.labels.size}`,
    tooltip: it.shown?.headline,
    iconPath: iconOf(it.shown?.labels.tone ?? "", new vscode.ThemeIcon("repo")),
    contextValue: it.shown && "repository",
    target: it.shown && whole(it),
    collapsibleState: Expanded,
    children: () => nodesOf(it),
  });
  return [
    ...fault,
    ...(repositories.length === 1 ? nodesOf(repositories[0]) : withSomething(workspace).map(node)),
  ];
}

/** @param {Workspace} workspace */
function start(workspace) {
  /** @type {vscode.TreeDataProvider<Node>} */
  const treeDataProvider = {
    onDidChangeTreeData: workspace.onDidChange,
    getChildren: (node) => (node ? node.children?.() : roots(workspace)),
    getTreeItem: (node) => node,
  };
  const view = vscode.window.createTreeView("jevLens.pending", { treeDataProvider });
  const draw = () => {
    const verdicts = workspace.repositories.flatMap((it) => it.reading.verdict ?? []);
    const files = verdicts.reduce((sum, it) => sum + it.summary.files, 0);
    const lines = verdicts.reduce((sum, it) => sum + it.summary.to_read, 0);
    view.badge = {
      value: files,
      tooltip: `${count(files, "file")} pending, ${count(lines, "line")} to read`,
    };
    const only = workspace.repositories.length === 1 ? workspace.repositories[0].shown : undefined;
    view.message = only && unlinked(`${sentence(only.labels.answer)} · ${only.labels.size}`);
  };
  return [view, workspace.onDidChange(draw)];
}

module.exports = { iconOf, start };
