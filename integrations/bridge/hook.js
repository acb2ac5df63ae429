// Calls `jev-lens hook`. Whatever goes wrong, the agent carries on as if it had said nothing.
import { spawn } from "node:child_process";

// `jev-lens setup` puts the full path here.
export const BINARY = "jev-lens";

const TIMEOUT_MS = 20_000;

/**
 * @typedef {object} Reply
 * @property {string} [tell] A line for the person.
 * @property {string} [inform] Text for the agent.
 * @property {string} [watch] A file that changes when a notice is waiting.
 * @property {string} [ask] Why the person has to confirm the tool call.
 * @property {string} [deny] Why the tool call is refused.
 * @property {string} [block] Why the agent may not stop yet.
 */

/**
 * @param {string} host
 * @param {object} payload
 * @returns {Promise<Reply>}
 */
export async function callHook(host, payload) {
  try {
    return JSON.parse(await run(host, JSON.stringify({ bridge: host, ...payload })));
  } catch {
    return {};
  }
}

/**
 * @param {string} host
 * @param {string} input
 * @returns {Promise<string>}
 */
function run(host, input) {
  return new Promise((resolve, reject) => {
    // Detached, since `opencode run --standalone` takes its other children down with it.
    const child = spawn(BINARY, ["hook", "--host", host], {
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
      timeout: TIMEOUT_MS,
    });
    let output = "";
    child.on("error", reject).on("close", () => resolve(output));
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
    child.stdin.on("error", () => {}).end(input);
  });
}
