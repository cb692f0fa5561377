// The part of pi's extension interface that plugin.mjs uses.

export interface Part {
  type: string;
  text?: string;
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  sessionManager: { getSessionId(): string };
  ui: {
    confirm(title: string, message: string): Promise<boolean>;
    notify(message: string, level: "warning"): void;
  };
}

interface Call {
  type: string;
  toolName: string;
  toolCallId: string;
  input: object;
}

interface Events {
  session_start: object;
  input: { type: string; text: string; source: string; streamingBehavior?: string };
  before_agent_start: { type: string; prompt?: string; systemPromptOptions?: { skills?: { name: string; description: string; baseDir: string }[] } };
  tool_call: Call;
  tool_result: Call & { content: Part[]; structuredContent?: unknown };
  turn_end: { message: { content?: Part[] } };
  agent_before_settle: { type: string; outcome: string; entries: object[]; continue: boolean };
  session_compact: { type: string };
  session_tree: { type: string };
  session_shutdown: { type: string; reason: string };
}

export interface ExtensionAPI {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
}
