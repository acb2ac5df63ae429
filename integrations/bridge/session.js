// One top-level session, as jev-lens is told of it. Its subagents' work counts as its own.
import { statSync, watch } from "node:fs";
import { dirname } from "node:path";
import { callHook } from "./hook.js";

/** @import { Reply } from "./hook.js" */

export class Session {
  /** Whether a turn has begun and not ended. */
  working = false;
  /** @type {string | undefined} */
  title;
  /**
   * What jev-lens said before each tool call of this turn.
   * @type {Map<string, Reply>}
   */
  replies = new Map();

  #announced = false;
  /** Whether this turn has been kept from stopping. */
  #blocked = false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {import("node:fs").FSWatcher | undefined} */
  #watcher;

  /**
   * @param {string} host
   * @param {string} id
   * @param {string} cwd
   * @param {(line: string) => void} tell Shows the person a line.
   */
  constructor(host, id, cwd, tell) {
    this.host = host;
    this.id = id;
    this.cwd = cwd;
    this.tell = tell;
  }

  /**
   * Reports an event after those before it: a turn's snapshot must precede its first edit.
   * @param {string} event
   * @param {object} [data]
   * @param {boolean} [isAwaited] Whether later events wait for this one.
   * @returns {Promise<Reply>}
   */
  async send(event, data, isAwaited = true) {
    const session = { id: this.id, title: this.title };
    const payload = { event, cwd: this.cwd, pid: process.pid, session, data };
    const sent = this.#queue.then(() => callHook(this.host, payload));
    if (isAwaited) this.#queue = sent;
    const reply = await sent;
    if (reply.watch) this.#watch(reply.watch);
    if (reply.tell) this.tell(reply.tell);
    return reply;
  }

  /**
   * Reports a call that is about to run. The gate may wait for Jev, so other calls do not wait.
   * @param {string} event
   * @param {object} call
   */
  screen(event, call) {
    return this.send(event, call, false);
  }

  /**
   * @param {string} event
   * @param {object} data
   */
  begin(event, data) {
    if (!this.#announced) void this.send("session.seen");
    this.#announced = true;
    this.#blocked = false;
    this.working = true;
    return this.send(event, data);
  }

  /**
   * @param {string} event
   * @param {object} data
   */
  async end(event, data) {
    this.working = false;
    this.replies.clear();
    const reply = await this.send(event, { ...data, afterBlock: this.#blocked });
    if (reply.block) {
      this.#blocked = true;
      this.working = true;
    }
    return reply;
  }

  close() {
    this.#watcher?.close();
  }

  /** @param {string} path */
  #watch(path) {
    const onChange = () => {
      if (statSync(path, { throwIfNoEntry: false })?.size) void this.send("notice");
    };
    try {
      // The file is replaced at each change, so its directory is watched.
      this.#watcher = watch(dirname(path), { persistent: false }, onChange).on("error", () => {});
    } catch {
      // Without notices the verdict still reaches every other surface.
    }
  }
}
