/**
 * @typedef {{session: string, project: string, host: string, machine?: string, seq: number, firstTime: number, lastTime: number,
 *   findings: Record<string, number>, latest?: Line}} Session
 * @typedef {{rule: string, effect: string, reason: string, fix?: string, layer?: string, muted?: string, would?: string,
 *   file?: string, line?: number, pack?: string, locked?: boolean}} Finding
 * @typedef {{path: string, role?: string, from?: string, sha256?: string, bytes?: number, files?: number}} BoundFile
 * @typedef {{stage: string, toolSuccess?: boolean, evidence?: boolean, receiptComplete?: boolean, receiptError?: string | null, wallMs?: number,
 *   sources?: BoundFile[], artifacts?: BoundFile[], outputExcerpt?: string, action?: {id?: string, command: string, hypothesis?: string},
 *   checks?: {command: string, passedAt: string}[], rulings?: {path: string, quote: string}[], commit?: string, skillgateVersion?: string,
 *   vouched?: boolean}} GateRecord
 * @typedef {{action: string, session?: boolean, rule?: string, until?: number, reason?: string}} Control
 * @typedef {{id: string, time: string, session: string, seq: number, project: string, host?: string, agent?: {id: string, type?: string},
 *   event: string, call?: string, tool?: string, subject?: string, ok?: boolean, effect: string, findings: Finding[], records?: GateRecord[],
 *   redacted?: boolean, off?: string, control?: Control, user?: string, machine?: string, sender?: string, version?: string}} Line
 * @typedef {Line & {position: number}} Hit
 * @typedef {{lines: Hit[], next: number, reached?: number, settled: number}} Hits
 * @typedef {{scope: string, doc?: string, section: string, key: string, value: unknown, origin?: Line}} Ground
 * @typedef {{need: {kind: string}, value?: unknown, missing?: boolean, lookedFor: string, found: string}} Fact
 * @typedef {{name: string, state: string, digest?: string, revision?: string, error?: string, locked?: boolean}} Layer
 * @typedef {Line & {context?: string, evidence: Ground[], facts: Fact[], understood: string[], layers: Layer[], hash: string, input: unknown}} Decision
 * @typedef {{id: string, session: string, time: number, rule: string, subject: string, outcome: string}} Denial
 * @typedef {{
 *   sessions: {sessions: Session[], more: boolean},
 *   timeline: {session: Session, lines: Line[], next: number, later: boolean},
 *   decision: Decision,
 *   decisions: Hits,
 *   receipts: Hits,
 *   denials: {denials: Denial[], complete: boolean},
 *   choices: {projects: string[], rules: string[]},
 *   pulse: string,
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

/** @returns {{view: string, query: Record<string, string>}} what the page's address names */
export function here() {
  const [view, ...search] = location.hash.slice(1).split("?");
  return { view: view || "sessions", query: Object.fromEntries(new URLSearchParams(search.join("?"))) };
}

/**
 * @param {Query} changes
 * @returns {string} the page's address with some of its values changed
 */
export const linkWith = (changes) => link(here().view, { ...here().query, ...changes });
