/**
 * @typedef {{session: string, project: string, host: string, machine?: string, seq: number, firstTime: number, lastTime: number,
 *   findings: Record<string, number>}} Session
 * @typedef {{rule: string, effect: string, reason: string, fix?: string, layer?: string, muted?: string, would?: string}} Finding
 * @typedef {{path: string, sha256?: string, bytes?: number}} BoundFile
 * @typedef {{stage: string, path?: string, skill?: string, toolSuccess?: boolean, evidence?: boolean, receiptComplete?: boolean,
 *   receiptError?: string | null, wallMs?: number, sources?: BoundFile[], artifacts?: BoundFile[], outputExcerpt?: string}} GateRecord
 * @typedef {{id: string, time: string, session: string, seq: number, project: string, agent?: {id: string, type?: string}, event: string,
 *   call?: string, tool?: string, subject?: string, ok?: boolean, effect: string, findings: Finding[], records?: GateRecord[], redacted?: boolean}} Line
 * @typedef {{scope: string, doc?: string, section: string, key: string, value: unknown, origin?: Line}} Ground
 * @typedef {{need: {kind: string}, value?: unknown, missing?: boolean, error?: string}} Fact
 * @typedef {Line & {context?: string, evidence: Ground[], facts: Fact[], layers: {name: string, state: string, digest?: string, revision?: string}[],
 *   hash: string, input: unknown}} Decision
 * @typedef {{id: string, session: string, time: number, rule: string, subject: string, outcome: string}} Denial
 * @typedef {{
 *   sessions: {sessions: Session[], more: boolean},
 *   timeline: {session: Session, lines: Line[], next: number},
 *   decision: Decision,
 *   receipts: {lines: Line[], next: number},
 *   denials: {denials: Denial[], complete: boolean},
 * }} Answers
 * @typedef {Record<string, string | number | null | undefined>} Query
 */

/**
 * @param {Query} values those that are empty are left out
 * @returns {string}
 */
function encode(values) {
  const pairs = Object.entries(values).filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Query} [query]
 * @returns {Promise<Answers[Name]>}
 */
export async function get(name, query = {}) {
  const response = await fetch(`api/${name}${encode(query)}`).catch(() => {
    throw new Error("`skillgate ui` has stopped. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * @param {string} view
 * @param {Query} [query]
 * @returns {string} the address of a view
 */
export const link = (view, query = {}) => `#${view}${encode(query)}`;

/**
 * @param {{session: string, id: string}} decision
 * @returns {string}
 */
export const linkToDecision = ({ session, id }) => link("session", { session, id });
