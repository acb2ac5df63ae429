// The bridge between OpenCode's server and `jev-lens hook`. It runs once for each open directory.
import { BINARY } from "./hook.js";
import { Session } from "./session.js";

/** @import { Context, SessionInfo, ToolCall } from "./opencode.d.ts" */

/** These change nothing themselves. The calls that the last two make are reported on their own. */
const UNREPORTED_TOOLS = new Set(
  "glob grep read skill webfetch websearch execute subagent".split(" "),
);

export default {
  id: "jev-lens",
  /** @param {Context} ctx */
  async setup(ctx) {
    const rpc = await ctx.rpc.register(
      { id: "jev-lens", methods: {}, events: { notice: { schema: { type: "object" } } } },
      {},
    );
    const { directory } = ctx.location;
    const sessions = new Sessions(ctx, (message) => {
      rpc.events.emit("notice", { message, directory }).catch(() => {});
    });
    await ctx.mcp.transform((servers) => {
      if (!servers.get("jev")) servers.set("jev", { type: "local", command: [BINARY, "mcp"] });
    });
    await hookTurns(ctx, sessions);
    await hookTools(ctx, sessions);
    const stop = new AbortController();
    followExecutions(ctx, sessions, stop.signal).catch(() => {});
    return () => {
      stop.abort();
      sessions.close();
    };
  },
};

class Sessions {
  /** @type {Map<string, Session>} */
  #known = new Map();

  /**
   * @param {Context} ctx
   * @param {(line: string) => void} tell
   */
  constructor(ctx, tell) {
    this.ctx = ctx;
    this.tell = tell;
  }

  /**
   * The session, if it is a top-level one in our directory.
   * @param {string} id
   */
  async own(id) {
    const info = await this.#info(id);
    if (!info || info.parentID || info.location.directory !== this.ctx.location.directory) return;
    const session = await this.responsibleFor(id);
    session.title = info.title;
    return session;
  }

  /**
   * The top-level session that `id` is, or works for.
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async responsibleFor(id) {
    const parentID = this.#known.has(id) ? undefined : (await this.#info(id))?.parentID;
    const parent = parentID ? await this.responsibleFor(parentID) : undefined;
    const session =
      this.#known.get(id) ??
      parent ??
      new Session("opencode", id, this.ctx.location.directory, this.tell);
    this.#known.set(id, session);
    return session;
  }

  close() {
    for (const session of this.#known.values()) session.close();
  }

  /**
   * @param {string} sessionID
   * @returns {Promise<SessionInfo | undefined>}
   */
  #info(sessionID) {
    return this.ctx.session.get({ sessionID }).catch(() => undefined);
  }
}

/**
 * @param {Context} ctx
 * @param {Sessions} sessions
 */
async function hookTurns(ctx, sessions) {
  /** @type {Context["session"]["synthetic"]} */
  const tellAgent = (message) => ctx.session.synthetic(message).catch(() => {});

  await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
    const session = await sessions.own(sessionID);
    const reply = await session?.begin("prompt", { prompt: { text: prompt.text } });
    if (!reply?.inform) return;
    const description = reply.tell ?? reply.inform;
    await tellAgent({ sessionID, text: reply.inform, description, resume: false });
  });

  await ctx.session.hook("experimental.idle", async ({ sessionID, background }) => {
    const session = await sessions.own(sessionID);
    if (!session) return;
    const messages = await ctx.session.context({ sessionID }).catch(() => []);
    const parts = messages.findLast(({ type }) => type === "assistant")?.content ?? [];
    const message = parts.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");
    const { block } = await session.end("idle", { message, background });
    // A message admitted here carries on the same execution.
    if (block) await tellAgent({ sessionID, text: block, description: block });
  });
}

/**
 * @param {Context} ctx
 * @param {Sessions} sessions
 */
async function hookTools(ctx, sessions) {
  /** @param {Pick<ToolCall, "messageID" | "id">} call */
  const keyOf = ({ messageID, id }) => `${messageID} ${id}`;

  await ctx.tool.hook("execute.before", async (call) => {
    if (UNREPORTED_TOOLS.has(call.tool)) return;
    const session = await sessions.responsibleFor(call.sessionID);
    const reply = await session.screen("execute.before", call);
    if (reply.deny) throw new Error(reply.deny);
    // The calls of one `execute` share a key, and none may clear the question about another.
    const key = keyOf(call);
    session.replies.set(key, { ...session.replies.get(key), ...reply });
  });

  await ctx.permission.hook("evaluate", async (request) => {
    if (!request.source || request.effect === "deny") return;
    const session = await sessions.responsibleFor(request.sessionID);
    const reason = session.replies.get(keyOf(request.source))?.ask;
    if (!reason) return;
    request.effect = "ask";
    // The dialog does not show a request's message.
    session.tell(reason);
  });

  await ctx.tool.hook("execute.after", async (call) => {
    const session = await sessions.responsibleFor(call.sessionID);
    if (!UNREPORTED_TOOLS.has(call.tool)) {
      // Of all that tools return, only checks and the person's answers are read.
      const result = { output: /^(shell|question)$/.test(call.tool) ? call.result?.output : {} };
      await session.send("execute.after", { ...call, result, error: undefined });
    }
    const text = session.replies.get(keyOf(call))?.inform;
    if (text && Array.isArray(call.result?.content)) {
      call.result = { ...call.result, content: [...call.result.content, { type: "text", text }] };
    }
  });
}

/**
 * Catches the turns that begin with no prompt, and those that end without going idle.
 * @param {Context} ctx
 * @param {Sessions} sessions
 * @param {AbortSignal} signal
 */
async function followExecutions(ctx, sessions, signal) {
  for await (const { type, data } of ctx.event.subscribe({ signal })) {
    if (!type.startsWith("session.execution.")) continue;
    // These events reach every directory's plugin, and come from subagents too.
    const session = await sessions.own(data.sessionID);
    if (!session) continue;
    const started = type === "session.execution.started";
    if (started && !session.working) await session.begin(type, {});
    if (!started && session.working) await session.end(type, {});
  }
}
