// The part of pi's extension interface that the bridge uses.

export interface Context {
  cwd: string;
  hasUI: boolean;
  sessionManager: { getSessionId(): string };
  ui: {
    notify(message: string, level: "info"): void;
    confirm(title: string, message: string): Promise<boolean>;
  };
}

export interface Message {
  customType: string;
  content: string;
  display: boolean;
}

type Delivery = "steer" | "followUp";

interface ToolCall {
  toolName: string;
  toolCallId: string;
  input: object;
}

interface Events {
  input: { text: string; source: string; streamingBehavior?: Delivery };
  before_agent_start: { messageType: "user" | "custom" };
  agent_start: object;
  resources_discover: object;
  agent_end: { messages: { role: string; content: { type: string; text?: string }[] }[] };
  agent_before_settle: { outcome: string; continue: boolean; entries: object[] };
  agent_settled: { aborted: boolean };
  tool_call: ToolCall;
  tool_result: ToolCall & { isError: boolean; structuredContent?: object };
  session_shutdown: { reason: string };
}

interface RollCall {
  isAnswered: boolean;
}

export interface Pi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], ctx: Context) => unknown,
  ): void;
  events: {
    emit(channel: string, data: RollCall): void;
    on(channel: string, handler: (data: RollCall) => void): void;
  };
  getSessionName(): string | undefined;
  sendMessage(message: Message, options: { deliverAs: Delivery }): void;
  registerCommand(
    name: string,
    command: { description: string; handler(words: string, ctx: Context): Promise<void> },
  ): void;
  registerMcpServer(
    name: string,
    server: { command: string; args: string[]; exposure: "direct" },
  ): void;
}
