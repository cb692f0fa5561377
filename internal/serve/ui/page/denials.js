/** @import {Denial} from "./api.js" */
import { get, link, linkToDecision } from "./api.js";
import { stackedBars } from "./chart.js";
import { anchor, badge, choices, el, empty, heading, set, table } from "./dom.js";
import { clock, counted, day, moment } from "./words.js";

/** @type {Record<string, {tone: string, name: string, meaning: string}>} */
const outcomes = {
  complied: { tone: "allow", name: "Complied", meaning: "met the rule, then sent the call again" },
  dropped: { tone: "plain", name: "Dropped", meaning: "did not send that call again" },
  repeated: { tone: "deny", name: "Repeated", meaning: "sent it again without meeting the rule" },
  overridden: { tone: "warn", name: "Overridden", meaning: "got through with the rule unmet" },
};
const periods = [1, 14, 30, 90];
const colouredRules = 5;
const listedDenials = 100;

/** @type {(denials: Denial[], outcome: string) => number} */
const countOf = (denials, outcome) => denials.filter((denial) => denial.outcome === outcome).length;

/** @type {(denials: Denial[], outcome: string) => string} */
const shareOf = (denials, outcome) => `${Math.round((100 * countOf(denials, outcome)) / denials.length)}%`;

/**
 * @param {number} days
 * @returns {number[]} when each bar starts: by the hour for one day, else at each local midnight
 */
function barStarts(days) {
  const now = new Date();
  const [year, month, date, count] = [now.getFullYear(), now.getMonth(), now.getDate(), days === 1 ? 24 : days];
  return Array.from({ length: count }, (_, at) => {
    const back = count - 1 - at;
    return (days === 1 ? new Date(year, month, date, now.getHours() - back) : new Date(year, month, date - back)).getTime();
  });
}

/** @type {(entries: {tone: string, name: string}[]) => HTMLElement} */
const legend = (entries) => el("div.row.legend.end", entries.map(({ tone, name }) => el("span", el(`span.key.${tone}`), name)));

/** @type {(denials: Denial[]) => HTMLElement} */
function meter(denials) {
  const present = Object.entries(outcomes).filter(([outcome]) => countOf(denials, outcome));
  const label = present.map(([outcome]) => `${countOf(denials, outcome)} ${outcome}`).join(", ");
  const pieces = present.map(([outcome, { tone }]) => {
    const piece = el(`span.${tone}`);
    piece.style.flexGrow = String(countOf(denials, outcome));
    return piece;
  });
  return set(el("div.meter", pieces), { role: "img", "aria-label": label, title: label });
}

/** @type {(denial: Denial) => HTMLElement} */
const denialRow = (denial) =>
  el("tr", el("td", anchor(linkToDecision(denial), moment(denial.time))), el("td.mono.cut", denial.subject || "(an answer)"), el("td", badge(outcomes[denial.outcome].tone, denial.outcome)));

/**
 * @param {URLSearchParams} query
 * @returns {Promise<Node[]>}
 */
export async function denialsView(query) {
  const days = periods.find((period) => String(period) === query.get("days")) ?? 14;
  const [rule, starts] = [query.get("rule"), barStarts(days)];
  const page = await get("denials", { since: starts[0] });
  const denials = page.denials.filter((denial) => !rule || denial.rule === rule);
  const period = choices("Period", periods.map((one) => [one === 1 ? "24 hours" : `${one} days`, link("denials", { days: one, rule }), one === days]));
  const scope = page.complete ? "" : ` Only those since ${moment(page.denials.at(-1)?.time ?? 0)} are counted.`;
  const head = heading(rule ?? "Denials", `${counted(denials.length, "denial")}, and what the agent did next.${scope}`, el("div.row", rule && anchor(link("denials", { days }), "All rules"), period));
  if (!denials.length) return [head, empty("No call was denied in this period.")];

  const rules = [...Map.groupBy(denials, (denial) => denial.rule)].sort((a, b) => b[1].length - a[1].length);
  /** @type {(rank: number) => string} */
  const toneOf = (rank) => `series${Math.min(rank, colouredRules)}`;
  const series = rules.slice(0, colouredRules + 1).map(([name], rank) => ({
    name: rank === colouredRules && rules.length > colouredRules + 1 ? "other rules" : name, tone: toneOf(rank), counts: starts.map(() => 0),
  }));
  rules.forEach(([, ofRule], rank) => {
    for (const { time } of ofRule) series[Math.min(rank, colouredRules)].counts[starts.findLastIndex((start) => start <= time)]++;
  });
  const chartName = `Denials per ${days === 1 ? "hour" : "day"}`;
  const labels = starts.map((start) => (days === 1 ? clock(start).slice(0, 5) : day(start)));
  const ruleRows = rules.map(([name, ofRule], rank) =>
    el("tr",
      el("td.mono", el(`span.key.${toneOf(rank)}`), anchor(link("denials", { days, rule: name }), name)),
      el("td", ofRule.length), el("td", shareOf(ofRule, "complied")), el("td", meter(ofRule)), el("td.dim", moment(ofRule[0].time))));
  return [head, el("div.stack",
    el("div.tiles", Object.entries(outcomes).map(([outcome, { tone, name, meaning }]) =>
      el("div.card.pad", el("p", el(`span.key.${tone}`), name), el("strong", shareOf(denials, outcome)), el("p.dim", `${countOf(denials, outcome)} ${meaning}`)))),
    set(el("section.card.pad.table", el("div.row", el("h2", chartName), legend(series)), stackedBars(labels, series, `${chartName}, by rule. The table below has the totals.`)), { tabindex: 0, "aria-label": chartName }),
    rule ? table(["When", "Call", "Then"], denials.slice(0, listedDenials).map(denialRow)) : table(["Rule", "Denials", "Complied", "What came next", "Latest"], ruleRows),
    rule && denials.length > listedDenials && el("p.dim", `These are the latest ${listedDenials}. `, el("code", `skillgate log --rule ${rule} --limit 0`), " lists all."))];
}
