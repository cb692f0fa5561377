// skillgate's plugin for DeepSeek Harness. It forwards events to the engine and holds no policy.
import { randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { causeOf, decide, run, start } from "../shim/client.mjs";

/** @import { Agent, Block, Call, Chunk, Context, Job, Message, Session } from "./host.d.ts" */
/** @typedef {Awaited<ReturnType<typeof decide>>} Decided */
/** @typedef {{system: string, user: string, maxTokens: number, timeoutMs: number, route?: string}} JudgeRequest */

/**
 * @typedef {object} State
 * @property {Session} session
 * @property {string} root The session of the main agent.
 * @property {Promise<unknown>} sent Settles when the events that the host does not wait for are decided.
 * @property {string[]} notes Text for the model's next step.
 * @property {Map<string, {call?: Call, job?: Job}>} jobs A job may end before its call has returned.
 * @property {string} [catalog] The skills that the engine was last told of.
 * @property {boolean} [hold]
 * @property {Decided} [answer] The verdict on this step's answer.
 */

export const name = "skillgate";

const READ_TOOLS = new Set(["read", "read_image", "grep", "glob", "skill"]);

/** @param {Context} ctx */
export function apply(ctx) {
  const gate = new Gate(ctx);
  /** @type {WeakMap<Call, Decided>} */
  const verdicts = new WeakMap();

  ctx.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
    const decision = await next();
    if (decision.kind !== "enter") return decision;
    const text = await gate.beginStep(agent, messages, decision.messages, signal);
    return text ? { ...decision, messages: [...decision.messages, message(text)] } : decision;
  }, { prepend: true });

  ctx.on("tools/pre-execute", async (call, next) => {
    const verdict = await gate.ask(gate.stateOf(call.agent?.session), "tools/pre-execute", describe(call), !READ_TOOLS.has(call.name));
    verdicts.set(call, verdict);
    if (verdict.effect === "deny") return { kind: "deny", reason: verdict.text };
    const decision = await next();
    return verdict.effect === "ask" && decision.kind !== "deny" ? { kind: "ask", reason: verdict.text } : decision;
  });

  ctx.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    const before = verdicts.get(call);
    const notes = new Set([before?.effect === "deny" ? "" : before?.text]);
    // A call that was denied, or that the user refused, ends here as an error without having run.
    if (!result.isError || (before?.effect !== "deny" && before?.effect !== "ask")) {
      const state = gate.stateOf(call.agent?.session);
      const shown = { ...result, isError: result.isError || decision.kind === "block", content: decision.content ?? decision.feedback ?? result.content };
      notes.add((await gate.ask(state, "tools/post-execute", { ...describe(call), result: shown })).text);
      if (result.value?.jobId) gate.noteJob(state, result.value.jobId, { call });
    }
    const text = paragraphs([...notes]);
    return text ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), message(text)] } : decision;
  }, { prepend: true });

  ctx.on("llm/stream", (request, next) => {
    const state = request.purpose ? undefined : gate.states.get(request.sessionId ?? "");
    return state ? gate.checkStream(state, next()) : next();
  });

  ctx.on("agent/turn-stopping", async ({ agent }) => {
    const state = gate.stateOf(agent.session);
    const last = agent.session.events.findLast((event) => event.type === "assistant/message");
    const verdict = state.answer ?? (await gate.judgeAnswer(state, last?.data.message?.content ?? []));
    if (verdict.effect === "deny") agent.steer(message(verdict.text ?? ""));
  });

  ctx.on("session/event", (session, { type }) => {
    if (type === "compaction/summary" || type === "compaction/prune") gate.tell(gate.stateOf(session), type, {});
  });

  ctx.on("agent/disposed", ({ agent }) => void gate.states.delete(agent.session.header.id));

  ctx.inject(["jobs"], ({ jobs }) => {
    jobs.onJobDone((job, owner) => owner && gate.noteJob(gate.stateOf(owner.session), job.id, { job }));
  });

  ctx.inject(["commands"], ({ commands }) => {
    commands.register({
      name: "skill-gate",
      description: "Show or switch skillgate's gates, or score the skill router's judge",
      input: { hint: "status | on | off | eval FILE" },
      handler: ({ agent, rawInput, signal }) =>
        gate.command(agent, rawInput.trim(), signal).then(
          (text) => ({ kind: "success", text }),
          (error) => ({ kind: "error", text: causeOf(error) }),
        ),
    });
  });
}

class Gate {
  /** @type {Map<string, State>} */
  states = new Map();
  /**
   * `/skill-gate on` and `off` hold for this process: they set the master switch of the hooks that it starts.
   * @type {{SKILLGATE?: string}}
   */
  switched = {};

  /** @param {Context} ctx */
  constructor(ctx) {
    this.ctx = ctx;
  }

  /** @param {Session} session A call that no agent made has none. */
  stateOf(session = { header: { id: "no-agent" }, events: [] }) {
    const { id, origin, parentSession = id } = session.header;
    let state = this.states.get(id);
    if (!state) {
      const root = origin === "subagent" ? (this.states.get(parentSession)?.root ?? parentSession) : id;
      state = { session, root, sent: Promise.resolve(), notes: [], jobs: new Map() };
      this.states.set(id, state);
    }
    return state;
  }

  /** @param {State} state */
  options(state) {
    return { cwd: state.session.header.cwd ?? process.cwd(), env: { ...process.env, ...this.switched } };
  }

  /**
   * @param {State} state
   * @param {string} event
   * @param {object} fields
   */
  async ask(state, event, fields, guarded = false) {
    await state.sent;
    const options = this.options(state);
    return decide("dsh", { event, session: { ...state.session.header, cwd: options.cwd }, root: state.root, ...fields }, { ...options, guarded });
  }

  /**
   * Sends an event that the host does not wait for. The next one does.
   * @param {State} state
   * @param {string} event
   * @param {object} fields
   */
  tell(state, event, fields) {
    state.sent = this.ask(state, event, fields).then(({ text = "" }) => state.notes.push(text));
  }

  /**
   * @param {State} state
   * @param {string} id
   * @param {{call?: Call, job?: Job}} half
   */
  noteJob(state, id, half) {
    const { call, job } = { ...state.jobs.get(id), ...half };
    state.jobs.set(id, half);
    if (!call || !job) return;
    state.jobs.delete(id);
    this.tell(state, "jobs/done", { ...describe(call), job });
  }

  /**
   * Gives undefined if the host cannot list its skills; the engine then scans their folders.
   * @param {Agent} agent
   */
  async catalog(agent) {
    const { cwd } = this.options(this.stateOf(agent.session));
    const snapshot = await this.ctx.get("skills")?.snapshot({ cwd, scope: agent }).catch(() => undefined);
    return snapshot?.skills
      .filter((skill) => skill.invocation.modelInvocable)
      .map((skill) => ({ name: skill.name, description: `${skill.description} ${skill.whenToUse ?? ""}`.trim(), dir: skill.resourceBase?.path }));
  }

  /**
   * Reports a step's new messages, and gives the text to add to them.
   * @param {Agent} agent
   * @param {Message[]} messages
   * @param {Message[]} entering Those, and what other plugins added.
   * @param {AbortSignal} signal
   */
  async beginStep(agent, messages, entering, signal) {
    const state = this.stateOf(agent.session);
    const prompt = messages.findLast(({ source }) => source.kind === "user");
    state.answer = undefined;
    if (prompt || state.catalog === undefined) {
      const skills = await this.catalog(agent);
      const catalog = JSON.stringify(skills ?? null);
      if (catalog !== state.catalog) this.tell(state, "agent/session-start", { skills });
      state.catalog = catalog;
    }
    const isRouted = prompt && state.root === agent.session.header.id;
    const sources = isRouted ? [...entering, ...agent.session.events.map(({ data }) => data)].map((data) => data?.source?.kind) : [];
    const verdict = await this.ask(state, "agent/pre-step", {
      messages,
      addedByNext: entering.filter((added) => !messages.includes(added)),
      judge: isRouted && (await this.judgePrompt(state, textOf(prompt.content), signal)) || undefined,
      unlisted: isRouted && !sources.includes("skill-catalog"),
    });
    state.hold = verdict.hold;
    return paragraphs([...new Set([...state.notes.splice(0), verdict.text])]);
  }

  /**
   * @param {State} state
   * @param {string} prompt
   * @param {AbortSignal} signal
   */
  async judgePrompt(state, prompt, signal) {
    await state.sent;
    try {
      const args = ["route", "--judge-request", "--host", "dsh", "--session", state.root, "-"];
      const { request } = JSON.parse(await run("cli", args, this.options(state), prompt));
      return request && (await this.callModel(request, signal));
    } catch {
      return undefined; // The router then works without its judge.
    }
  }

  /**
   * Makes one call to the host's own model.
   * @param {JudgeRequest} request
   * @param {AbortSignal} cancelled
   */
  async callModel({ system, user, maxTokens, timeoutMs, route }, cancelled) {
    const started = Date.now();
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const [routed = "", ...rest] = route?.split("/") ?? [];
      const { provider, model } = (rest.length > 0 ? { provider: routed, model: rest.join("/") } : this.ctx.get("agentDefaultModel")?.currentSelection()) ?? {};
      const llm = this.ctx.get("llm");
      if (!llm || !model) throw new Error("the host has no model");
      const signal = AbortSignal.any([timeout, cancelled]);
      const reply = { text: "", model: `${provider}/${model}`, finish: "", tokens: 0 };
      for await (const chunk of llm.stream({ provider, model, system, messages: [message(user)], temperature: 0, maxTokens, signal })) {
        if (chunk.reason?.failure) throw new Error(chunk.reason.failure.message);
        if (chunk.type === "text-delta") reply.text += chunk.text;
        reply.finish = chunk.reason?.kind ?? reply.finish;
        reply.tokens = chunk.usage?.inputTokens ?? reply.tokens;
      }
      return { ...reply, ms: Date.now() - started };
    } catch (error) {
      return timeout.aborted ? { timedOut: true, ms: Date.now() - started } : { error: causeOf(error) };
    }
  }

  /**
   * @param {State} state
   * @param {Block[]} lastAssistant
   */
  judgeAnswer(state, lastAssistant) {
    return this.ask(state, "agent/turn-stopping", { lastAssistant });
  }

  /**
   * Has an answer judged before its stream ends, so that it can be withheld, or followed by a warning.
   * @param {State} state
   * @param {AsyncIterable<Chunk>} stream
   * @returns {AsyncIterable<Chunk>}
   */
  async *checkStream(state, stream) {
    /** @type {Chunk[]} */
    let held = [];
    let text = "";
    let blocks = 0;
    let hasCalls = false;
    for await (const chunk of stream) {
      if (chunk.type === "text-delta") text += chunk.text;
      if (chunk.type === "block-start" && chunk.blockType === "text" && text) text += "\n";
      hasCalls ||= chunk.blockType === "tool-call";
      blocks = Math.max(blocks, (chunk.index ?? -1) + 1);
      if ((state.hold && !hasCalls) || chunk.type === "usage" || chunk.type === "finish") held.push(chunk);
      else yield* [...held.splice(0), chunk];
    }
    const reason = held.at(-1)?.reason;
    if (!hasCalls && reason && !reason.failure) {
      state.answer = await this.judgeAnswer(state, [{ type: "text", text }]);
      const { effect, notice, withhold } = state.answer;
      const withholds = withhold && state.hold;
      if (notice && (withholds || effect === "warn")) {
        const content = withholds ? [] : held.filter((chunk) => chunk.index !== undefined);
        const added = withholds ? textBlock(0, `skillgate withheld this answer.\n${notice}`) : textBlock(blocks, `\n\n${notice}`);
        // The provider's own record of the reply, in the finish chunk, no longer fits its blocks.
        held = [...content, ...added, ...held.filter((chunk) => chunk.type === "usage"), { type: "finish", reason }];
      }
    }
    yield* held;
  }

  /**
   * @param {Agent} agent
   * @param {string} input
   * @param {AbortSignal} signal
   */
  async command(agent, input, signal) {
    const state = this.stateOf(agent.session);
    const file = /^eval\s+["']?(.+?)["']?$/s.exec(input)?.[1];
    if (file) return this.evaluate(agent, file, signal);
    if (input === "on" || input === "off") {
      this.switched = { SKILLGATE: input === "on" ? "1" : "0" };
      await this.ask(state, "switch", { action: input });
    } else if (input !== "" && input !== "status") {
      throw new Error("Usage: /skill-gate status | on | off | eval FILE");
    }
    return run("cli", ["status", "--session", state.root], this.options(state));
  }

  /**
   * Scores the judge. The command asks for each model call on a line, and reads the reply on one.
   * @param {Agent} agent
   * @param {string} file
   * @param {AbortSignal} signal
   */
  async evaluate(agent, file, signal) {
    const state = this.stateOf(agent.session);
    const folder = await mkdtemp(join(tmpdir(), "skillgate-"));
    try {
      const catalog = join(folder, "catalog.json");
      await writeFile(catalog, JSON.stringify((await this.catalog(agent)) ?? []));
      const args = ["eval", "--catalog", catalog, "--host", "dsh", "--router", "judge", "--host-model", "--", file];
      const { child, ended } = start("cli", args, { ...this.options(state), timeout: 0, signal });
      const [report] = await Promise.all([this.serveModel(state, child, signal), ended]);
      return report;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /**
   * @param {State} state
   * @param {import("node:child_process").ChildProcessWithoutNullStreams} child
   * @param {AbortSignal} signal
   */
  async serveModel(state, child, signal) {
    for await (const line of createInterface({ input: child.stdout })) {
      /** @type {{request?: JudgeRequest, report?: string, records?: object[]}} */
      const { request, report = "", records } = JSON.parse(line);
      if (!request) {
        await this.ask(state, "eval", { records });
        return report;
      }
      child.stdin.write(`${JSON.stringify(await this.callModel(request, signal))}\n`);
    }
    return "";
  }
}

/** @param {Call} call */
function describe({ callId, name, arguments: args }) {
  return { callId, name, arguments: args };
}

/**
 * @param {string} text
 * @returns {Message}
 */
function message(text) {
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: "plugin", plugin: name } };
}

/**
 * @param {number} index
 * @param {string} text
 * @returns {Chunk[]}
 */
function textBlock(index, text) {
  return [{ type: "block-start", index, blockType: "text" }, { type: "text-delta", index, text }, { type: "block-end", index, block: { type: "text", text } }];
}

/** @param {Block[]} content */
function textOf(content) {
  return content.filter((block) => block.type === "text").map((block) => block.text).join("\n");
}

/** @param {(string | undefined)[]} texts */
function paragraphs(texts) {
  return texts.filter(Boolean).join("\n\n");
}
