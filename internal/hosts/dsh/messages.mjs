import { randomUUID } from "node:crypto";

/**
 * @param {import("./host.d.ts").Session} session
 * @param {string} text
 * @returns {import("./host.d.ts").Message}
 */
export function message(session, text) {
  // From version 4 of its log the harness fails a turn with the older source, and before that it cannot migrate the newer.
  const source = session.header.version >= 4 ? { kind: "plugin:skillgate" } : { kind: "plugin", plugin: "skillgate" };
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source };
}

/** @param {import("./host.d.ts").Call} call */
export function describe({ callId, name, arguments: args }) {
  return { callId, name, arguments: args };
}

/** @param {import("./host.d.ts").Block[]} content */
export function textOf(content) {
  return content.filter((block) => block.type === "text").map((block) => block.text).join("\n");
}

/**
 * Joins texts, each once.
 * @param {(string | undefined)[]} texts
 */
export function paragraphs(texts) {
  return [...new Set(texts)].filter(Boolean).join("\n\n");
}
