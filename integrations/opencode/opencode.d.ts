// The part of OpenCode's plugin API that the bridge uses.

type Hook<Events> = <Name extends keyof Events>(
  name: Name,
  handler: (event: Events[Name]) => Promise<void>,
) => Promise<unknown>;

type Part = { type: string; text?: string };
type Notice = { message: string; directory: string };

export interface SessionInfo {
  parentID?: string;
  title?: string;
  location: { directory: string };
}

export interface ToolCall {
  tool: string;
  sessionID: string;
  messageID: string;
  id: string;
  result?: { output?: { exit?: number }; content?: string | Part[] };
}

/** What the server gives `index.js`. */
export interface Context {
  location: { directory: string };
  event: {
    subscribe(options: {
      signal: AbortSignal;
    }): AsyncIterable<{ type: string; data: { sessionID: string } }>;
  };
  mcp: {
    transform(edit: (servers: Pick<Map<string, object>, "get" | "set">) => void): Promise<unknown>;
  };
  permission: {
    hook: Hook<{
      evaluate: {
        sessionID: string;
        source?: { messageID: string; id: string };
        effect: "allow" | "ask" | "deny";
      };
    }>;
  };
  rpc: {
    register(
      definition: object,
      methods: object,
    ): Promise<{ events: { emit(name: "notice", notice: Notice): Promise<void> } }>;
  };
  session: {
    hook: Hook<{
      prompt: { sessionID: string; prompt: { text: string } };
      "experimental.idle": { sessionID: string; background: unknown[] };
    }>;
    get(query: { sessionID: string }): Promise<SessionInfo>;
    context(query: { sessionID: string }): Promise<{ type: string; content?: Part[] }[]>;
    synthetic(message: {
      sessionID: string;
      text: string;
      description: string;
      resume?: boolean;
    }): Promise<unknown>;
  };
  tool: { hook: Hook<{ "execute.before": ToolCall; "execute.after": ToolCall }> };
}

/** What the terminal client gives `tui.js`. */
export interface TuiContext {
  location?: { directory: string };
  data: { on(name: string, handler: (event: { data: Notice }) => void): () => void };
  ui: { toast: { show(toast: { message: string; duration: number }): void } };
}
