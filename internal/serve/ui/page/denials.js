/** @import {Denial} from "./api.js" */
/** @import {View} from "./app.js" */
import { get, link, linkToDecision, linkWith } from "./api.js";
import { stackedBars } from "./chart.js";
import { anchor, badge, choices, el, empty, heading, set, table } from "./dom.js";
import { menus } from "./filters.js";
import { sync } from "./lists.js";
import { clock, counted, day, moment } from "./words.js";

/** @type {Record<string, {tone: string, name: string, meaning: string}>} */
const outcomes = {
  complied: { tone: "allow", name: "Complied", meaning: "met the rule, then sent the call again" },
  dropped: { tone: "plain", name: "Dropped", meaning: "did not send that call again" },
  repeated: { tone: "deny", name: "Repeated", meaning: "sent it again without meeting the rule" },
  overridden: { tone: "warn", name: "Overridden", meaning: "got past the rule without meeting it" },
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
  el("tr",
    el("td.lead", el("div.cut", anchor(linkToDecision(denial), el("code", denial.subject || "(an answer)")))),
    el("td", badge(outcomes[denial.outcome].tone, denial.outcome)), el("td.dim", moment(denial.time)));

/** @type {(rank: number) => string} */
const toneOf = (rank) => `series${Math.min(rank, colouredRules)}`;

/** @type {(rules: [string, Denial[]][], starts: number[], days: number) => HTMLElement} */
function chart(rules, starts, days) {
  const series = rules.slice(0, colouredRules + 1).map(([name], rank) => ({
    name: rank === colouredRules && rules.length > colouredRules + 1 ? "other rules" : name, tone: toneOf(rank), counts: starts.map(() => 0),
  }));
  rules.forEach(([, ofRule], rank) => {
    for (const { time } of ofRule) series[Math.min(rank, colouredRules)].counts[starts.findLastIndex((start) => start <= time)]++;
  });
  const name = `Denials per ${days === 1 ? "hour" : "day"}`;
  const labels = starts.map((start) => (days === 1 ? clock(start).slice(0, 5) : day(start)));
  return set(el("section.card.pad", el("div.row", el("h2", name), legend(series)), stackedBars(labels, series, `${name}, by rule. The table below has the totals.`)), { "aria-label": name });
}

/** @type {(denials: Denial[], starts: number[], days: number, query: Record<string, string>) => HTMLElement} */
function report(denials, starts, days, query) {
  if (!denials.length) return empty("No call was denied in this period.");
  const { rule, project } = query;
  const rules = [...Map.groupBy(denials, (denial) => denial.rule)].sort((a, b) => b[1].length - a[1].length);
  const ruleRows = rules.map(([name, ofRule], rank) =>
    el("tr",
      el("td.mono.cut.name", el(`span.key.${toneOf(rank)}`), anchor(link("denials", { ...query, rule: name }), name)),
      el("td", ofRule.length, el("span.narrow", " denied")), el("td.next", shareOf(ofRule, "complied"), el("span.narrow", " complied")),
      el("td.grow", meter(ofRule)), el("td.dim.wide", moment(ofRule[0].time))));
  return el("div.stack",
    el("div.tiles", Object.entries(outcomes).map(([outcome, { tone, name, meaning }]) =>
      el("div.card.pad", el("p", el(`span.key.${tone}`), name), el("strong", shareOf(denials, outcome)), el("p.dim", `${countOf(denials, outcome)} ${meaning}`)))),
    chart(rules, starts, days),
    rule
      ? table(["Call", "Then", "When"], el("tbody.rows", denials.slice(0, listedDenials).map(denialRow)))
      : table(["Rule", "Denials", "Complied", "What came next", "Latest"], el("tbody.rows", ruleRows)),
    rule && denials.length > listedDenials && el("p.dim", `These are the latest ${listedDenials}. `, anchor(link("decisions", { rule, project, effect: "deny" }), "List them all")));
}

/** @type {(query: Record<string, string>) => Promise<View>} */
export async function denialsView(query) {
  const { rule, project } = query;
  const days = periods.find((period) => String(period) === query.days) ?? 14;
  const [summary, body] = [el("span"), el("div")];
  const period = choices("Period", periods.map((one) => [one === 1 ? "24 hours" : `${one} days`, linkWith({ days: one }), one === days]));
  const refresh = async () => {
    const starts = barStarts(days);
    const page = await get("denials", { since: starts[0], rule, project });
    const denials = page.denials.filter((denial) => !rule || denial.rule === rule);
    const scope = page.complete ? "" : ` Only those since ${moment(page.denials.at(-1)?.time ?? 0)} are counted.`;
    summary.textContent = `${counted(denials.length, "denial")}, and what the agent did next.${scope}`;
    sync(body, [{ denials, starts }], () => "report", () => report(denials, starts, days, query));
  };
  const [filters] = await Promise.all([menus(), refresh()]);
  return { nodes: [heading(rule ?? "Denials", summary, filters.project, filters.rule, period), body], refresh };
}
