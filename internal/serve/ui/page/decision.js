/** @import {Decision, Fact, Finding, Ground} from "./api.js" */
/** @import {Child} from "./dom.js" */
import { linkToDecision } from "./api.js";
import { anchor, badge, el, prose } from "./dom.js";
import { compact, members, moment, title } from "./words.js";

/** @type {(name: string, rows: HTMLElement[]) => HTMLElement[]} */
const section = (name, rows) => (rows.length ? [el("h3", name), el("ul.items", rows)] : []);

/** @type {(finding: Finding) => HTMLElement} */
const findingCard = (finding) =>
  el(`div.finding.${finding.muted ? "plain" : finding.effect}`,
    el("code", finding.rule, finding.muted && ` (${finding.muted}, would ${finding.would})`),
    el("p", prose(finding.reason)),
    finding.fix && el("p", el("strong", "Fix: "), prose(finding.fix)));

/** @type {(value: unknown, project: string) => HTMLElement[]} */
function chips(value, project) {
  const pairs = typeof value === "object" && value && !Array.isArray(value) ? members(value, project) : [["", compact(value, project)]];
  return pairs.filter(([, text]) => text).map(([name, text]) => el("code.chip", name && el("span.dim", `${name} `), text));
}

/** @type {(ground: Ground, project: string) => HTMLElement} */
function groundRow({ doc, section: name, key, value, origin }, project) {
  const subject = doc?.startsWith("read/") ? doc.slice("read/".length) : /[0-9a-f]{24}/.test(key) || doc?.startsWith("proof/") ? "" : key;
  const isCount = subject && typeof value === "number";
  return el("li",
    el("span.dim", name.split(/[:/]/).at(-1)),
    origin && anchor(linkToDecision(origin), [title(origin), origin.subject].filter(Boolean).join(": "), ` · ${moment(origin.time)}`),
    el("div.chips", chips(isCount ? { [subject]: value } : subject, project), !isCount && value !== true && chips(value, project)));
}

/** @type {(fact: Fact, project: string) => HTMLElement} */
function factRow({ need: { kind, ...about }, value, missing, error }, project) {
  const answer = chips(missing ? "missing" : (error ?? value), project);
  return el("li", el("span.dim", kind), el("code", compact(about, project)), el("div.chips", answer.length ? answer : chips("none", project)));
}

/** @type {(layer: Decision["layers"][number]) => string} */
const layerLine = ({ name, state, digest, revision }) => [name, state, compact(digest ?? "none", ""), revision && `revision ${revision}`].filter(Boolean).join(" · ");

/**
 * @param {Decision} decision
 * @param {string} [result] the id of the decision on the call's result
 * @returns {Node[]}
 */
export function decisionView(decision, result) {
  const { project } = decision;
  /** @type {Child[]} */
  const parts = [
    el("div.row",
      badge(decision.effect, decision.effect), el("h2", title(decision)), decision.redacted && badge("plain", "secrets redacted"),
      decision.ok !== undefined && badge("plain", decision.ok ? "succeeded" : "failed"),
      result && result !== decision.id && anchor(linkToDecision({ session: decision.session, id: result }), "Its result"),
      el("time.dim.end", moment(decision.time))),
    decision.subject && el("pre", decision.subject),
    ...decision.findings.map(findingCard),
    ...(decision.context ? [el("h3", "Told to the agent"), el("pre", decision.context)] : []),
    ...section("Evidence it saw", decision.evidence.map((ground) => groundRow(ground, project))),
    ...section("Facts it asked for", decision.facts.filter((fact) => fact.need.kind !== "evidence").map((fact) => factRow(fact, project))),
    ...section("Recorded", (decision.records ?? []).map(({ stage, ...fields }) => el("li", el("span.dim", stage), el("div.chips", chips(fields, project))))),
    ...section("On the record", [
      el("li", el("span.dim", "decision"), el("code", `${decision.id} · row ${decision.seq} · hash ${compact(decision.hash, "")}`)),
      ...decision.layers.map((layer) => el("li", el("span.dim", "policy"), el("code", layerLine(layer)))),
    ]),
    el("details", el("summary", "The whole input"), el("pre", JSON.stringify(decision.input, null, 2))),
  ];
  return parts.filter((part) => part instanceof Node);
}
