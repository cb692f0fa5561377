import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { causeOf, start } from "../shim/client.mjs";
import { message } from "./messages.mjs";

/** @import { Gate, State } from "./gate.mjs" */
/** @typedef {{system: string, user: string, maxTokens: number, timeoutMs: number, route?: string}} JudgeRequest */

/**
 * Gives the reply of the router's judge, or undefined if the router does without it.
 * @param {Gate} gate
 * @param {State} state
 * @param {string} prompt
 * @param {AbortSignal} signal
 */
export async function judgePrompt(gate, state, prompt, signal) {
  try {
    const { request } = JSON.parse(await gate.runCLI(state, ["route", "--judge-request", "--host", "dsh", "--session", state.root, "-"], prompt));
    return request ? await callModel(gate, state, request, signal) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Makes one call to the host's own model.
 * @param {Gate} gate
 * @param {State} state
 * @param {JudgeRequest} request
 * @param {AbortSignal} cancelled
 */
async function callModel({ ctx }, { session }, { system, user, maxTokens, timeoutMs, route }, cancelled) {
  const started = Date.now();
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const [routed = "", ...rest] = route?.split("/") ?? [];
    const { provider, model } = (rest.length > 0 ? { provider: routed, model: rest.join("/") } : ctx.get("agentDefaultModel")?.currentSelection()) ?? {};
    const llm = ctx.get("llm");
    if (!llm || !model) throw new Error("the host has no model");
    const signal = AbortSignal.any([timeout, cancelled]);
    const reply = { text: "", model: `${provider}/${model}`, finish: "", tokens: 0 };
    for await (const chunk of llm.stream({ provider, model, system, messages: [message(session, user)], maxTokens, signal })) {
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
 * Scores the judge on a file of cases.
 * @param {Gate} gate
 * @param {import("./host.d.ts").Agent} agent
 * @param {string} file
 * @param {AbortSignal} signal
 */
export async function evaluate(gate, agent, file, signal) {
  const state = gate.stateOf(agent.session);
  const folder = await mkdtemp(join(tmpdir(), "skillgate-"));
  try {
    const catalog = join(folder, "catalog.json");
    await writeFile(catalog, JSON.stringify((await gate.catalog(agent)) ?? []));
    const args = ["eval", "--catalog", catalog, "--host", "dsh", "--router", "judge", "--host-model", "--", file];
    const { child, ended } = start("cli", args, { ...gate.options(state), timeout: 0, signal });
    const [report] = await Promise.all([serveModel(gate, state, child, signal), ended]);
    return report;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * `skillgate eval` asks for each model call on a line, and reads the reply on one. Its last line is the report.
 * @param {Gate} gate
 * @param {State} state
 * @param {import("node:child_process").ChildProcessWithoutNullStreams} child
 * @param {AbortSignal} signal
 */
async function serveModel(gate, state, child, signal) {
  for await (const line of createInterface({ input: child.stdout })) {
    /** @type {{request?: JudgeRequest, report?: string, records?: object[]}} */
    const { request, report = "", records } = JSON.parse(line);
    if (!request) {
      await gate.ask(state, "eval", { records });
      return report;
    }
    child.stdin.write(`${JSON.stringify(await callModel(gate, state, request, signal))}\n`);
  }
  return "";
}
