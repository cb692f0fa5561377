// The part of DeepSeek Harness's plugin interface that the plugin uses.

export interface Block {
  type: string;
  text?: string;
}

export interface Message {
  id: string;
  role: string;
  content: Block[];
  source: { kind: string; plugin?: string };
}

export interface Session {
  header: { id: string; version: number; cwd?: string; parentSession?: string; origin?: string };
  /** What the model sees. The log behind it is no `events` array in later versions. */
  deriveMessages(): Message[];
}

export interface Agent {
  session: Session;
  steer(message: Message): void;
}

export interface Step {
  agent: Agent;
  step: number;
  messages: Message[];
  signal: AbortSignal;
}

export interface Call {
  callId: string;
  name: string;
  arguments: unknown;
  agent?: Agent;
}

export interface Result {
  isError: boolean;
  content: Block[];
  value?: { kind?: string; jobId?: string };
}

export interface Job {
  id: string;
  owner?: string;
}

export interface Chunk {
  type: string;
  index?: number;
  blockType?: string;
  text?: string;
  block?: Block;
  usage?: { inputTokens: number };
  reason?: { kind: string; failure?: { message: string } };
}

export interface Skill {
  name: string;
  description: string;
  whenToUse?: string;
  invocation: { modelInvocable: boolean };
  resourceBase?: { path?: string };
}

type StepDecision = { kind: "reject" } | { kind: "enter"; messages: Message[] };
type CallDecision = { kind: "allow" | "ask" | "deny"; reason?: string };
type ResultDecision = { kind: "accept" | "block"; content?: Block[]; feedback?: Block[]; additionalContexts?: Message[] };

interface Events {
  "agent/pre-step"(step: Step, next: () => Promise<StepDecision>): Promise<StepDecision>;
  "agent/turn-stopping"(turn: { agent: Agent }): Promise<void>;
  "agent/disposed"(event: { agent: Agent }): void;
  "tools/pre-execute"(call: Call, next: () => Promise<CallDecision>): Promise<CallDecision>;
  "tools/post-execute"(call: Call, result: Result, next: () => Promise<ResultDecision>): Promise<ResultDecision>;
  "session/event"(session: Session, event: { type: string }): void;
  "llm/stream"(request: { sessionId?: string; purpose?: string }, next: () => AsyncIterable<Chunk>): AsyncIterable<Chunk>;
}

interface Services {
  agentDefaultModel: { currentSelection(): { provider: string; model: string } };
  commands: {
    register(command: {
      name: string;
      description: string;
      input: { hint: string };
      handler(invocation: { agent: Agent; rawInput: string; signal: AbortSignal }): Promise<{ kind: "success" | "error"; text: string }>;
    }): void;
  };
  jobs: {
    onJobDone?(listener: (job: Job, owner?: Agent) => void): void;
    events?: { subscribe(filter: { owners: "all" }, listener: (event: { type: string; job: Job }) => void): void };
  };
  llm: { stream(request: object): AsyncIterable<Chunk> };
  skills: { snapshot(options: { cwd: string; scope: Agent }): Promise<{ skills: Skill[]; complete: boolean }> };
}

export interface Context {
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): void;
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
  inject<Name extends keyof Services>(names: Name[], use: (services: Pick<Services, Name>) => void): void;
}
