/** @import {Decision, Fact, Finding, GateRecord, Ground, Layer} from "./api.js" */
/** @import {Child} from "./dom.js" */
import { link, linkToDecision } from "./api.js";
import { anchor, badge, button, el, item, prose } from "./dom.js";
import { isReceipt, receiptBody } from "./receipts.js";
import { chips, copy, digest, inline, spaced, verdict } from "./values.js";
import { dotted, fromProject, moment, subject, title, waiverTerms, who, why } from "./words.js";

/** @type {(name: string, rows: (HTMLElement | false | "" | undefined)[]) => HTMLElement[]} */
const section = (name, rows) => (rows.some(Boolean) ? [el("h3", name), el("ul.items", rows)] : []);

/** @type {(text: string) => HTMLElement[]} a long command is folded, so that the findings stay in view */
function command(text) {
  const isLong = text.length > 160 || text.split("\n").length > 3;
  const block = el(isLong ? "pre.folded" : "pre", text);
  const unfold = button(".quiet", "Show all", (self) => (self.textContent = block.classList.toggle("folded") ? "Show all" : "Show less"));
  return isLong ? [block, el("div.row", unfold, button(".quiet", "Copy", (self) => copy(self, text)))] : [block];
}

/** @type {(finding: Finding, project: string) => string} */
function source({ pack, layer, locked, file, line }, project) {
  return dotted(pack && `${pack} pack`, layer ? `${locked ? "locked " : ""}${layer} policy` : "built in", !!line && `${fromProject(file ?? "", project)}:${line}`);
}

/** @type {(finding: Finding, decision: Decision) => HTMLElement} */
function findingCard(finding, { effect, evidence, project }) {
  const waiver = evidence.find(({ origin }) => finding.muted === "waived" && origin?.control?.rule === finding.rule)?.origin;
  return el(`div.finding.${finding.muted ? "plain" : finding.effect}`,
    el("div.row",
      anchor(link("decisions", { rule: finding.rule }), el("code", finding.rule)),
      finding.muted && badge("plain", `${finding.muted === "observe" ? "observed" : finding.muted}, would ${finding.would}`),
      !finding.muted && finding.effect !== effect && badge(finding.effect, finding.effect),
      el("span.dim.end", source(finding, project))),
    el("p", prose(finding.reason)),
    finding.fix && el("p", el("strong", "Fix: "), prose(finding.fix)),
    waiver?.control && el("p", anchor(linkToDecision(waiver), "Waived"), waiver.user && ` by ${waiver.user}`, ` ${waiverTerms(waiver.control)}`));
}

/** @type {(by: string, layers: Layer[]) => HTMLElement} */
function offCard(by, layers) {
  const judged = layers.some((layer) => layer.locked) ? "only the locked rules judged this" : "no rule judged this";
  const cause = by === "session" ? "The session's own switch" : el("code", by);
  return el("div.finding.warn", el("p", el("strong", "The gates were off. "), cause, ` had switched them off, so ${judged}.`));
}

/** @type {(ground: Ground, project: string) => HTMLElement} */
function groundChips({ doc, key, value }, project) {
  const about = doc?.startsWith("read/") ? doc.slice("read/".length) : /[0-9a-f]{24}/.test(key) || /^(proof|pass)\//.test(doc ?? "") ? "" : key;
  const isCount = about && typeof value === "number";
  return el("div.chips", chips(isCount ? { [about]: value } : about, project), !isCount && value !== true && chips(value, project));
}

/** @type {(evidence: Ground[], project: string) => HTMLElement[]} a row for what one decision noted of one kind */
function groundRows(evidence, project) {
  // The list of a repository's passes is summed up among the facts.
  const listed = evidence.filter(({ doc }) => !doc?.startsWith("passes/"));
  return [...Map.groupBy(listed, (ground) => `${ground.section} ${ground.origin?.id}`).values()].map((grounds) => {
    const [{ doc, section: name, origin }] = grounds;
    return item(doc?.startsWith("waivers/") ? "waiver" : spaced(name.split(/[:/]/).at(-1) ?? ""),
      origin && anchor(linkToDecision(origin), [title(origin), subject(origin)].filter(Boolean).join(": "), ` · ${moment(origin.time)}`),
      grounds.map((ground) => groundChips(ground, project)));
  });
}

/** @type {(text: string) => boolean} a fact that has no words of its own comes as JSON */
function isWords(text) {
  try {
    JSON.parse(text);
    return false;
  } catch {
    return true;
  }
}

/** @type {(text: string, fact: Fact) => Child[]} a fact's words, in which the start of a hash stands for all of it */
function withHashes(text, fact) {
  const wholes = JSON.stringify([fact.need, fact.value]).match(/[0-9a-f]{24,}/g);
  return text.split(/\b([0-9a-f]{8,})\b/).flatMap((part, index) => {
    const whole = index % 2 && wholes?.find((one) => one.startsWith(part));
    return whole ? [digest(whole)] : prose(part);
  });
}

/** @type {(fact: Fact, project: string) => HTMLElement} */
function factRow(fact, project) {
  const { kind, ...about } = fact.need;
  const question = isWords(fact.lookedFor) ? withHashes(fact.lookedFor, fact) : [`${spaced(kind)} `, ...chips(about, project)];
  const answer = isWords(fact.found) ? withHashes(fact.found, fact) : chips(JSON.parse(fact.found), project);
  return el("li.fact", el("p.dim", question), el("p", answer.length ? answer : "none"));
}

/** @type {(fact: Fact) => boolean} */
function isTelling({ need, missing, lookedFor, found }) {
  // Evidence has a list of its own, so here it only counts in words, or as absent.
  if (need.kind === "evidence") return isWords(lookedFor) && lookedFor !== "waivers" && (isWords(found) || found === "{}");
  // Outside git there is no content, which does not mean that nothing is sent.
  return isWords(lookedFor) && !(need.kind === "content" && missing);
}

/** @type {(record: GateRecord, project: string) => HTMLElement} */
const recordRow = ({ stage, ...fields }, project) => item(stage.replace("compliance-", "").replaceAll("-", " "), el("div.chips", chips(fields, project)));

/** @type {(layer: Layer) => HTMLElement} */
const layerRow = ({ name, state, digest: hash, revision, error, locked }) =>
  item("policy", el("p", dotted(name, locked && "locked", state !== "ok" && state, revision && `revision ${revision}`), hash && [" · ", digest(hash)]), error && el("p.dim", error));

/** @type {(input: unknown) => HTMLElement} */
function wholeInput(input) {
  const details = el("details", el("summary", "The whole input, as JSON"));
  details.addEventListener("toggle", () => details.append(el("pre", JSON.stringify(input, null, 2))), { once: true });
  return details;
}

/**
 * @param {Decision} decision
 * @param {string} [result] the id of the decision on the call's result
 * @returns {Node[]}
 */
export function decisionView(decision, result) {
  const { project, control, records = [] } = decision;
  const call = subject(decision);
  const others = decision.facts.filter((fact) => fact.need.kind !== "evidence" && !isWords(fact.lookedFor));
  const parts = [
    el("div.row",
      verdict(decision) ?? (!control && badge("allow", "allow")), el("h2", title(decision)), decision.redacted && badge("plain", "secrets redacted"),
      decision.ok !== undefined && badge("plain", decision.ok ? "succeeded" : "failed"),
      result && result !== decision.id && anchor(linkToDecision({ session: decision.session, id: result }), "Its result"),
      el("time.dim.end", moment(decision.time))),
    ...(call ? command(call) : []),
    ...decision.findings.map((finding) => findingCard(finding, decision)),
    decision.off && offCard(decision.off, decision.layers),
    control?.action === "waive" && el("div.finding.plain", el("p", `In ${project}`, why(decision) && `, ${why(decision)}`)),
    ...(decision.context ? [el("h3", "Told to the agent"), el("pre", decision.context)] : []),
    ...records.filter(isReceipt).flatMap((receipt) => [el("h3", "Receipt"), el("div.stack", receiptBody(receipt, project))]),
    ...section("What the rules looked for", decision.facts.filter(isTelling).map((fact) => factRow(fact, project))),
    ...section("Evidence they saw", groundRows(decision.evidence, project)),
    ...section("How the call was read", decision.understood.length > 1 ? decision.understood.map((line) => el("li.fact", el("code", line))) : []),
    ...section("Recorded", records.filter((record) => !isReceipt(record) && record.stage !== "disabled").map((record) => recordRow(record, project))),
    ...section("On the record", [
      item("decision", el("p", digest(decision.id, Infinity), ` · row ${decision.seq} · hash `, inline(decision.hash, ""))),
      (who(decision) || decision.version) && item("made by", el("p", dotted(who(decision), decision.version && `skillgate ${decision.version}`))),
      ...decision.layers.map(layerRow),
    ]),
    others.length > 0 && el("details", el("summary", "Other facts"), el("ul.items", others.map((fact) => factRow(fact, project)))),
    wholeInput(decision.input),
  ];
  return parts.filter((part) => part instanceof Node);
}
