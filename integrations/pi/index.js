// The bridge between pi and `jev-lens hook`. pi loads it anew for each session.
import { fileURLToPath } from "node:url";
import { BINARY } from "./hook.js";
import { Session } from "./session.js";

/** @import { Context, Message, Pi } from "./pi.d.ts" */

/** These change nothing themselves. The calls that `codemode` makes are reported on their own. */
const UNREPORTED_TOOLS = new Set("read grep find ls tool_search codemode".split(" "));
const SKILLS = fileURLToPath(new URL("skills", import.meta.url));
const COMMANDS = {
  verdict: "Show the pending jev-lens verdict",
  reviewed: "Mark the pending change, or some of its files, as reviewed",
};

/** @param {Pi} pi */
export default function jevLens(pi) {
  if (isLoaded(pi)) return;
  /** @type {Session | undefined} */
  let session;
  /** @param {Context} ctx */
  const sessionOf = (ctx) => {
    const tell = (/** @type {string} */ line) => ctx.hasUI && ctx.ui.notify(line, "info");
    session ??= new Session("pi", ctx.sessionManager.getSessionId(), ctx.cwd, tell);
    session.title = pi.getSessionName();
    return session;
  };

  hookTurns(pi, sessionOf);
  hookTools(pi, sessionOf);
  for (const [name, description] of Object.entries(COMMANDS)) {
    pi.registerCommand(`jev-lens:${name}`, {
      description,
      handler: async (words, ctx) => void (await sessionOf(ctx).send(name, { words })),
    });
  }
  pi.on("session_shutdown", async ({ reason }) => {
    // pi makes a context unusable once its session is over.
    if (session) session.tell = () => {};
    session?.close();
    if (reason !== "reload") await session?.send("session_shutdown");
  });
  pi.on("resources_discover", () => ({ skillPaths: [SKILLS] }));
  pi.registerMcpServer("jev", { command: BINARY, args: ["mcp"], exposure: "direct" });
}

/**
 * Whether a second installation got here first, as when there is one for the repository too.
 * @param {Pi} pi
 */
function isLoaded(pi) {
  const roll = { isAnswered: false };
  pi.events.emit("jev-lens:roll-call", roll);
  pi.events.on("jev-lens:roll-call", (later) => {
    later.isAnswered = true;
  });
  return roll.isAnswered;
}

/**
 * @param {Pi} pi
 * @param {(ctx: Context) => Session} sessionOf
 */
function hookTurns(pi, sessionOf) {
  /** What the person typed, before pi expanded a skill or a template in it. */
  let typed = "";
  let message = "";

  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    const isTyped = source !== "extension";
    typed = isTyped && !streamingBehavior ? text : "";
    if (!isTyped || !streamingBehavior) return;
    // No `before_agent_start` follows what is typed while the agent works.
    const { inform } = await sessionOf(ctx).begin("prompt", { text });
    if (inform) pi.sendMessage(forAgent(inform), { deliverAs: streamingBehavior });
  });
  pi.on("before_agent_start", async ({ messageType }, ctx) => {
    const text = messageType === "custom" ? "" : typed;
    typed = "";
    const { inform } = await sessionOf(ctx).begin("prompt", { text });
    return inform ? { message: forAgent(inform) } : undefined;
  });
  pi.on("agent_start", async (_event, ctx) => {
    // Another extension has sent the agent back to work.
    if (!sessionOf(ctx).working) await sessionOf(ctx).begin("prompt", {});
  });
  pi.on("agent_end", ({ messages }) => {
    const parts = messages.findLast(({ role }) => role === "assistant")?.content ?? [];
    message = parts.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed" || event.continue) return;
    const { block } = await sessionOf(ctx).end("stop", { message });
    if (!block) return;
    const entry = { type: "custom_message", ...forAgent(block), display: true };
    return { entries: [...event.entries, entry], continue: true };
  });
  pi.on("agent_settled", async ({ aborted }, ctx) => {
    if (sessionOf(ctx).working) await sessionOf(ctx).end(aborted ? "interrupted" : "failed", {});
  });
}

/**
 * @param {Pi} pi
 * @param {(ctx: Context) => Session} sessionOf
 */
function hookTools(pi, sessionOf) {
  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (UNREPORTED_TOOLS.has(toolName)) return;
    const { ask, deny } = await sessionOf(ctx).screen("tool_call", { toolName, toolCallId, input });
    if (deny) return { block: true, reason: deny };
    if (!ask || (ctx.hasUI && (await ctx.ui.confirm(`Run this ${toolName} call?`, ask)))) return;
    return { block: true, reason: `${ask} The user did not confirm it, so it was not run.` };
  });
  pi.on("tool_result", async ({ toolName, toolCallId, input, isError, structuredContent }, ctx) => {
    if (UNREPORTED_TOOLS.has(toolName)) return;
    // Of all that tools return, only what a command printed is read.
    const result = /^(bash|powershell)$/.test(toolName) ? { structuredContent } : {};
    await sessionOf(ctx).send("tool_result", { toolName, toolCallId, input, isError, ...result });
  });
}

/**
 * @param {string} content
 * @returns {Message}
 */
function forAgent(content) {
  return { customType: "jev-lens", content, display: false };
}
