// The part of OpenCode's plugin interface that plugin.mjs uses.

interface Part {
  id?: string;
  sessionID?: string;
  messageID?: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  reason?: string;
  callID?: string;
  state?: { status: string };
}

interface InSession {
  sessionID: string;
}

interface Call extends InSession {
  tool: string;
  callID: string;
}

export interface PluginInput {
  directory: string;
  client: {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string; agent?: string } }>;
      promptAsync(request: { path: { id: string }; body: { agent?: string; model?: object; parts: Part[] } }): Promise<unknown>;
    };
    tui: { showToast(request: { body: { message: string; variant: "warning" } }): Promise<unknown> };
  };
}

export interface Config {
  mcp?: Record<string, unknown>;
}

export interface Hooks {
  config(config: Config): Promise<void>;
  "command.execute.before"(input: InSession, output: object): Promise<void>;
  "chat.message"(input: InSession, output: { message: { id: string; agent: string; model: object }; parts: Part[] }): Promise<void>;
  "chat.params"(input: InSession & { agent: string }): Promise<void>;
  "tool.execute.before"(input: Call, output: object): Promise<void>;
  "shell.env"(input: { callID?: string }, output: { env: Record<string, string> }): Promise<void>;
  "tool.execute.after"(input: Call, output?: { output: string; content?: Part[]; metadata?: { sessionId?: string } }): Promise<void>;
  "experimental.text.complete"(input: InSession, output: { text: string }): Promise<void>;
  "experimental.session.compacting"(input: InSession): Promise<void>;
  event(input: { event: { type: string; properties: { sessionID?: string; part?: Part; info?: { id: string } } } }): Promise<void>;
}
