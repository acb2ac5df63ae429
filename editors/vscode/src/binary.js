// Runs the jev-lens binary. Nothing else is ever run.

const { execFile } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");

/** `jev-lens setup` writes its own path here. */
const BINARY = "jev-lens";

const MAX_OUTPUT_BYTES = 64 << 20;

class CannotRun extends Error {}

/** The setting's scope keeps a workspace from choosing it. */
function program() {
  const chosen = vscode.workspace.getConfiguration("jevLens").get("path", "").trim();
  const installer = path.isAbsolute(BINARY) && fs.existsSync(BINARY) ? BINARY : undefined;
  return chosen.replace(/^~(?=\/)/, os.homedir()) || installer || path.basename(BINARY);
}

function requireTrust() {
  if (!vscode.workspace.isTrusted) {
    throw new Error("nothing is run until you trust this workspace");
  }
}

/**
 * What a subcommand prints in `folder`. It fails with the binary's own words.
 * @param {string} folder
 * @param {string} subcommand
 * @param {string[]} args
 * @returns {Promise<Buffer>}
 */
async function run(folder, subcommand, args = []) {
  requireTrust();
  // Not in the workspace, where a relative entry of PATH would find the repository's own files.
  const options = {
    cwd: "/",
    encoding: /** @type {const} */ ("buffer"),
    maxBuffer: MAX_OUTPUT_BYTES,
  };
  return new Promise((resolve, reject) => {
    const child = execFile(
      program(),
      [subcommand, "--cwd", folder, ...args],
      options,
      (error, stdout, stderr) => {
        const said = stderr
          .toString()
          .trim()
          .replace(/^(jev-lens|error): /, "")
          .replace(/\s*\n\s*/g, " ");
        if (!error) {
          resolve(stdout);
        } else if (error.code === "ENOENT" || error.code === "EACCES") {
          reject(new CannotRun(`cannot run ${program()}; install it, or set jevLens.path`));
        } else if (/^(unrecognized subcommand|unexpected argument)/.test(said)) {
          reject(new Error("the binary is too old for this extension; update it"));
        } else {
          const ending = error.signal ? `signal ${error.signal}` : `status ${error.code}`;
          reject(
            Object.assign(new Error(said || `\`jev-lens ${subcommand}\` ended with ${ending}`), {
              stdout,
            }),
          );
        }
      },
    );
    child.stdin?.end();
  });
}

/**
 * @param {string} folder
 * @param {string} subcommand
 * @param {string[]} args
 * @returns {Promise<any>}
 */
async function json(folder, subcommand, args = []) {
  const output = await run(folder, subcommand, ["--json", ...args]);
  try {
    return JSON.parse(output.toString());
  } catch {
    throw new Error(`\`jev-lens ${subcommand} --json\` printed no JSON; check jevLens.path`);
  }
}

/**
 * Runs a subcommand that talks to the person, in a terminal that stays open afterwards.
 * @param {string} folder
 * @param {string} subcommand
 */
function converse(folder, subcommand) {
  requireTrust();
  // A task would expand `${…}` in its arguments, and a terminal of its own closes when it ends.
  const script = '"$0" "$1" --cwd "$2"; printf "\\nPress Enter to close this."; read -r _';
  const shellArgs = ["-c", script, program(), subcommand, folder];
  vscode.window
    .createTerminal({ name: `jev-lens ${subcommand}`, shellPath: "/bin/sh", shellArgs, cwd: "/" })
    .show();
}

module.exports = { CannotRun, converse, json, run };
