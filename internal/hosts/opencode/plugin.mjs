// skillgate's plugin for OpenCode. It forwards hooks to the engine and holds no policy.
import { randomUUID } from "node:crypto";
import { decide } from "../shim/client.mjs";

/** @import { Config, Hooks, PluginInput } from "./host.d.ts" */

/**
 * @typedef {object} Session
 * @property {string} root The session of the main agent.
 * @property {string} [agent]
 * @property {object} [model]
 * @property {boolean} [briefed]
 * @property {boolean} [compacting]
 * @property {boolean} [called] A tool was called since the model's last request.
 * @property {string} [text] The model's latest text.
 * @property {boolean} [finished] The latest step ended with an answer, not a tool call or an abort.
 * @property {Promise<string | undefined>} [objection] What the engine said of a sub-agent's answer.
 * @property {Map<string, string>} warnings By call; they are added to its result.
 */

const READ_TOOLS = new Set(["read", "grep", "glob", "list", "skill"]);

/**
 * @param {PluginInput} input
 * @returns {Promise<Hooks>}
 */
export const Skillgate = async ({ client, directory }) => {
  /** @type {Map<string, Promise<Session>>} */
  const sessions = new Map();
  /** @type {Map<string, Record<string, string>>} The witness's variables, by call. */
  const shells = new Map();
  /** @type {Config | undefined} A later plugin may still add MCP servers to it. */
  let config;

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  function sessionOf(id) {
    const session = sessions.get(id) ?? lookUp(id);
    sessions.set(id, session);
    return session;
  }

  /** @param {string} id */
  async function lookUp(id) {
    const info = await client.session.get({ path: { id } }).then((reply) => reply.data, () => undefined);
    return { root: info?.parentID ? (await sessionOf(info.parentID)).root : id, agent: info?.agent, warnings: new Map() };
  }

  /**
   * @param {string} id
   * @param {{hook: string} & Record<string, unknown>} payload
   */
  async function ask(id, payload, guarded = false) {
    const { root, agent } = await sessionOf(id);
    const servers = config && Object.keys(config.mcp ?? {});
    return decide("opencode", { ...payload, cwd: directory, root, agent, servers }, { cwd: directory, guarded });
  }

  /**
   * OpenCode has no hook that can refuse an answer, so a refusal is a new prompt.
   * @param {string} id
   * @param {Session} session
   */
  async function judgeAnswer(id, session) {
    const verdict = await ask(id, { hook: "session.idle", input: { sessionID: id }, output: { text: session.text } });
    if (session.root !== id) return verdict.notice;
    if (verdict.effect === "deny") {
      const parts = [{ type: "text", text: verdict.text ?? "", synthetic: true }];
      await client.session.promptAsync({ path: { id }, body: { agent: session.agent, model: session.model, parts } });
    } else if (verdict.notice) {
      await client.tui.showToast({ body: { message: verdict.notice, variant: "warning" } });
    }
    return undefined;
  }

  return {
    async config(loaded) {
      config = loaded;
    },

    async "command.execute.before"(input, output) {
      await ask(input.sessionID, { hook: "command.execute.before", input, output });
    },

    async "chat.message"(input, output) {
      const session = await sessionOf(input.sessionID);
      const first = !session.briefed;
      Object.assign(session, { agent: output.message.agent, model: output.message.model, briefed: true, compacting: false, text: "" });
      const { text } = await ask(input.sessionID, { hook: "chat.message", input, output, first });
      if (!text) return;
      // Parts are ordered by id.
      const id = `${output.parts.at(-1)?.id ?? "prt_"}${randomUUID().slice(0, 8)}`;
      output.parts.push({ id, sessionID: input.sessionID, messageID: output.message.id, type: "text", text, synthetic: true });
    },

    async "chat.params"({ sessionID, agent }) {
      const session = await sessionOf(sessionID);
      // Side jobs, such as the title, run as other agents.
      if (agent !== session.agent || !session.called) return;
      session.called = false;
      await ask(sessionID, { hook: "chat.params", input: { sessionID } });
    },

    async "tool.execute.before"(input, output) {
      const session = await sessionOf(input.sessionID);
      session.called = true;
      const verdict = await ask(input.sessionID, { hook: "tool.execute.before", input, output }, !READ_TOOLS.has(input.tool));
      if (verdict.effect === "deny") throw new Error(verdict.text);
      if (verdict.text) session.warnings.set(input.callID, verdict.text);
      if (verdict.shell) shells.set(input.callID, verdict.shell);
    },

    async "shell.env"({ callID = "" }, { env }) {
      Object.assign(env, shells.get(callID));
      shells.delete(callID);
    },

    async "tool.execute.after"(input, output) {
      const { warnings } = await sessionOf(input.sessionID);
      const verdict = await ask(input.sessionID, { hook: "tool.execute.after", input, output });
      const child = input.tool === "task" ? await sessions.get(output?.metadata?.sessionId ?? "") : undefined;
      const notes = [...new Set([warnings.get(input.callID), verdict.text, await child?.objection])].filter(Boolean).join("\n\n");
      warnings.delete(input.callID);
      if (!notes || !output) return;
      // The result of an MCP tool is a list of parts.
      if (output.content) output.content.push({ type: "text", text: notes });
      else output.output += `\n\n${notes}`;
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      (await sessionOf(sessionID)).text = text;
    },

    async "experimental.session.compacting"(input) {
      Object.assign(await sessionOf(input.sessionID), { compacting: true, briefed: false });
      await ask(input.sessionID, { hook: "experimental.session.compacting", input });
    },

    async event({ event }) {
      const { part, info, sessionID = part?.sessionID ?? "" } = event.properties;
      if (event.type === "session.deleted") sessions.delete(info?.id ?? "");
      const session = await sessions.get(sessionID);
      if (!session) return;
      if (event.type === "session.compacted") session.compacting = false;
      if (part?.type === "step-start") session.finished = false;
      if (part?.type === "step-finish") session.finished = part.reason === "stop" && !session.compacting;
      if (part?.type === "tool" && part.state?.status === "error") {
        session.warnings.delete(part.callID ?? "");
        shells.delete(part.callID ?? "");
        await ask(sessionID, { hook: "event", input: event });
      }
      if (event.type === "session.idle" && session.finished) {
        session.finished = false;
        // The server may be shutting down, and then takes no prompt.
        session.objection = judgeAnswer(sessionID, session).catch(() => undefined);
      }
    },
  };
};
