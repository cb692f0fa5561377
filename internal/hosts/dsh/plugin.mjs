// skillgate's plugin for DeepSeek Harness. It forwards events to the engine and holds no policy.
import { causeOf } from "../shim/client.mjs";
import { checkStream, judgeAnswer } from "./answers.mjs";
import { Gate } from "./gate.mjs";
import { evaluate, judgePrompt } from "./judge.mjs";
import { describe, message, paragraphs, textOf } from "./messages.mjs";

/** @import { Agent, Call, Context, Message, Step } from "./host.d.ts" */

export const name = "skillgate";

const READ_TOOLS = new Set(["read", "read_image", "grep", "glob", "skill"]);

/** @param {Context} ctx */
export function apply(ctx) {
  const gate = new Gate(ctx);
  watchTurns(ctx, gate);
  watchTools(ctx, gate);
  offerCommand(ctx, gate);
}

/**
 * @param {Context} ctx
 * @param {Gate} gate
 */
function watchTurns(ctx, gate) {
  ctx.on("agent/pre-step", async (step, next) => {
    const decision = await next();
    if (decision.kind !== "enter") return decision;
    const text = await beginStep(gate, step, decision.messages);
    return text ? { ...decision, messages: [...decision.messages, message(step.agent.session, text)] } : decision;
  }, { prepend: true });

  ctx.on("llm/stream", (request, next) => {
    const state = request.purpose ? undefined : gate.states.get(request.sessionId ?? "");
    return state ? checkStream(gate, state, next()) : next();
  });

  ctx.on("agent/turn-stopping", async ({ agent }) => {
    const { session } = agent;
    const state = gate.stateOf(session);
    const verdict = state.answer ?? (await judgeAnswer(gate, state, session.deriveMessages().findLast(({ role }) => role === "assistant")?.content ?? []));
    if (verdict.effect === "deny") agent.steer(message(session, verdict.text ?? ""));
  });

  ctx.on("session/event", (session, { type }) => {
    if (type === "compaction/summary" || type === "compaction/prune") gate.tell(gate.stateOf(session), type, {});
  });

  ctx.on("agent/disposed", ({ agent }) => void gate.states.delete(agent.session.header.id));
}

/**
 * Reports a step's new messages, and gives the text to add to them.
 * @param {Gate} gate
 * @param {Step} step
 * @param {Message[]} entering Its messages, and what other plugins added.
 */
async function beginStep(gate, { agent, step, messages, signal }, entering) {
  const state = gate.stateOf(agent.session);
  const prompt = messages.findLast(({ source }) => source.kind === "user");
  state.step = step;
  state.answer = undefined;
  state.endedJobs.clear();
  if (prompt || state.catalog === undefined) await gate.tellCatalog(agent);
  const isRouted = prompt && state.root === agent.session.header.id;
  const verdict = await gate.ask(state, "agent/pre-step", {
    messages,
    addedByNext: entering.filter((added) => !messages.includes(added)),
    judge: isRouted ? await judgePrompt(gate, state, textOf(prompt.content), signal) : undefined,
    unlisted: isRouted && ![...entering, ...agent.session.deriveMessages()].some(({ source }) => source.kind === "skill-catalog"),
  });
  state.hold = verdict.hold;
  return paragraphs([...state.notes.splice(0), verdict.text]);
}

/**
 * @param {Context} ctx
 * @param {Gate} gate
 */
function watchTools(ctx, gate) {
  /** @type {WeakMap<Call, import("./gate.mjs").Decided>} */
  const verdicts = new WeakMap();

  ctx.on("tools/pre-execute", async (call, next) => {
    const verdict = await gate.ask(gate.stateOf(call.agent?.session), "tools/pre-execute", describe(call), !READ_TOOLS.has(call.name));
    verdicts.set(call, verdict);
    if (verdict.effect === "deny") return { kind: "deny", reason: verdict.text };
    // The harness takes only DSH_ variables for one call, and its shell is always bash.
    for (const [name, value] of Object.entries(verdict.shell ?? {})) if (name.endsWith("BASH_ENV")) process.env[name] = value;
    const decision = await next();
    return verdict.effect === "ask" && decision.kind !== "deny" ? { kind: "ask", reason: verdict.text } : decision;
  });

  ctx.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    const state = gate.stateOf(call.agent?.session);
    const before = verdicts.get(call);
    const notes = [before?.effect === "deny" ? "" : before?.text];
    // A call that was denied, or that the user refused, ends here as an error without having run.
    if (!result.isError || (before?.effect !== "deny" && before?.effect !== "ask")) {
      const shown = { ...result, isError: result.isError || decision.kind === "block", content: decision.content ?? decision.feedback ?? result.content };
      notes.push((await gate.ask(state, "tools/post-execute", { ...describe(call), result: shown })).text);
      if (result.value?.jobId) gate.jobStarted(state, result.value.jobId, call);
    }
    const text = paragraphs(notes);
    return text ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), message(state.session, text)] } : decision;
  }, { prepend: true });

  // Later versions of the harness have events in place of onJobDone.
  ctx.inject(["jobs"], ({ jobs }) => {
    jobs.onJobDone?.((job, owner) => gate.jobEnded(owner?.session.header.id, job));
    jobs.events?.subscribe({ owners: "all" }, ({ type, job }) => type === "settled" && gate.jobEnded(job.owner, job));
  });
}

/**
 * @param {Context} ctx
 * @param {Gate} gate
 */
function offerCommand(ctx, gate) {
  ctx.inject(["commands"], ({ commands }) => {
    commands.register({
      name: "skill-gate",
      description: "Show or switch skillgate's gates, or score the skill router's judge",
      input: { hint: "status | on | off | eval FILE" },
      handler: ({ agent, rawInput, signal }) =>
        runCommand(gate, agent, rawInput.trim(), signal).then(
          (text) => ({ kind: "success", text }),
          (error) => ({ kind: "error", text: causeOf(error) }),
        ),
    });
  });
}

/**
 * @param {Gate} gate
 * @param {Agent} agent
 * @param {string} input
 * @param {AbortSignal} signal
 */
async function runCommand(gate, agent, input, signal) {
  const state = gate.stateOf(agent.session);
  const file = /^eval\s+["']?(.+?)["']?$/s.exec(input)?.[1];
  if (file) return evaluate(gate, agent, file, signal);
  if (input === "on" || input === "off") {
    gate.switched = { SKILLGATE: input === "on" ? "1" : "0" };
    await gate.ask(state, "switch", { action: input });
  } else if (input !== "" && input !== "status") {
    throw new Error("Usage: /skill-gate status | on | off | eval FILE");
  }
  return gate.runCLI(state, ["status", "--session", state.root]);
}
