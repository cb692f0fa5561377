/** @import { Gate, State } from "./gate.mjs" */
/** @import { Block, Chunk } from "./host.d.ts" */

/**
 * @param {Gate} gate
 * @param {State} state
 * @param {Block[]} lastAssistant
 */
export function judgeAnswer(gate, state, lastAssistant) {
  return gate.ask(state, "agent/turn-stopping", { lastAssistant });
}

/**
 * Has an answer judged before its stream ends, so that it can be withheld, or followed by a warning.
 * @param {Gate} gate
 * @param {State} state
 * @param {AsyncIterable<Chunk>} stream
 * @returns {AsyncIterable<Chunk>}
 */
export async function* checkStream(gate, state, stream) {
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
    state.answer = await judgeAnswer(gate, state, [{ type: "text", text }]);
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
 * @param {number} index
 * @param {string} text
 * @returns {Chunk[]}
 */
function textBlock(index, text) {
  return [{ type: "block-start", index, blockType: "text" }, { type: "text-delta", index, text }, { type: "block-end", index, block: { type: "text", text } }];
}
