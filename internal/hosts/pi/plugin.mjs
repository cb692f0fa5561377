// skillgate's extension for pi. It forwards events to the engine and holds no policy.
import { decide } from "../shim/client.mjs";

/** @import { Context, ExtensionAPI, Part } from "./host.d.ts" */

const READ_TOOLS = new Set(["read", "grep", "find", "ls"]);

/** @param {ExtensionAPI} pi */
export default function skillgate(pi) {
  let first = true;
  let answer = "";
  /** @type {{name: string, description: string, dir: string}[] | undefined} */
  let skills;
  /** @type {(string | undefined)[]} What the model has yet to learn. It goes with the next result or prompt. */
  const pending = [];

  /**
   * @param {Context} context
   * @param {{event: {type: string} & Record<string, unknown>} & Record<string, unknown>} payload
   */
  function ask({ cwd, hasUI, sessionManager }, payload, guarded = false) {
    return decide("pi", { ...payload, session: sessionManager.getSessionId(), cwd, canAsk: hasUI }, { cwd, guarded });
  }

  /** @param {string | undefined} text */
  function withPending(text) {
    return [...new Set([...pending.splice(0), text])].filter(Boolean).join("\n\n");
  }

  pi.on("session_start", () => {
    first = true;
  });

  pi.on("before_agent_start", async ({ type, prompt, systemPromptOptions }, context) => {
    skills = systemPromptOptions?.skills?.map(({ name, description, baseDir }) => ({ name, description, dir: baseDir }));
    const verdict = await ask(context, { event: { type, prompt }, first, skills: first ? skills : undefined });
    first = false;
    const content = withPending(verdict.text);
    return content ? { message: { customType: "skillgate", content, display: false } } : undefined;
  });

  // What the user types during a run starts no new one.
  pi.on("input", async ({ type, text, source, streamingBehavior }, context) => {
    if (!streamingBehavior || source === "extension") return;
    const verdict = await ask(context, { event: { type, prompt: text } });
    pending.push(verdict.text);
  });

  pi.on("tool_call", async (event, context) => {
    const verdict = await ask(context, { event: { ...event } }, !READ_TOOLS.has(event.toolName));
    if (verdict.effect === "deny") return { block: true, reason: verdict.text };
    if (verdict.effect === "ask" && !(await context.ui.confirm("Allow this call?", verdict.notice ?? ""))) {
      return { block: true, reason: `The user refused this call.\n\n${verdict.text}` };
    }
    if (verdict.effect !== "ask") pending.push(verdict.text);
    // pi starts each shell with its own variables.
    Object.assign(process.env, verdict.shell);
    return undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const mayLoad = JSON.stringify(event.input).includes("SKILL.md");
    const content = event.content.filter((part) => part.type === "text");
    const structuredContent = event.toolName === "read" ? undefined : event.structuredContent;
    const verdict = await ask(context, { event: { ...event, content, structuredContent }, skills: mayLoad ? skills : undefined });
    const text = withPending(verdict.text);
    // New content alone would drop the structured one.
    return text ? { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent } : undefined;
  });

  pi.on("turn_end", ({ message }) => {
    answer = textOf(message.content ?? []);
  });

  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed" || event.continue) return undefined;
    const verdict = await ask(context, { event: { type: event.type, text: answer } });
    if (verdict.effect === "deny") {
      const refusal = { type: "custom_message", customType: "skillgate", content: withPending(verdict.text), display: true };
      return { entries: [...event.entries, refusal], continue: true };
    }
    if (verdict.notice) context.ui.notify(verdict.notice, "warning");
    return undefined;
  });

  // After either, the model may no longer have what it read.
  for (const name of /** @type {const} */ (["session_compact", "session_tree"])) {
    pi.on(name, async ({ type }, context) => {
      const verdict = await ask(context, { event: { type } });
      pending.push(verdict.text);
    });
  }

  pi.on("session_shutdown", async ({ type, reason }, context) => {
    if (!first && reason !== "reload") await ask(context, { event: { type } });
  });
}

/** @param {Part[]} parts */
function textOf(parts) {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
