/** @import {Line} from "./api.js" */
import { get, link } from "./api.js";
import { decisionView } from "./decision.js";
import { anchor, badge, choices, el, failure, heading, moreButton, set } from "./dom.js";
import { findingBadges, hostName } from "./sessions.js";
import { clock, counted, day, folderName, title } from "./words.js";

/** @typedef {Line & {result?: Line}} Entry */

/**
 * Folds each result that has nothing to say into its call, and leaves out steps.
 * @param {Line[]} lines
 * @returns {Entry[]}
 */
function fold(lines) {
  /** @type {Map<string | undefined, Entry>} */
  const calls = new Map();
  return lines.flatMap((line) => {
    const call = calls.get(line.call);
    if (line.event === "tool.after" && call && !line.findings.length) {
      call.result = line;
      return [];
    }
    const entry = { ...line };
    if (line.event === "tool.before") calls.set(line.call, entry);
    return line.event === "step" && !line.findings.length ? [] : [entry];
  });
}

/** @type {(entry: Entry) => HTMLElement | undefined} */
function status(entry) {
  if (entry.effect !== "allow") return badge(entry.effect, entry.effect);
  if (entry.findings.length) return badge("plain", `would ${entry.findings[0].would}`);
  return (entry.result ?? entry).ok === false ? badge("plain", "failed") : undefined;
}

/** @type {(entry: Entry, href: string) => HTMLElement} */
function item(entry, href) {
  const tone = entry.effect === "allow" && (!entry.tool || entry.findings.length) ? "plain" : entry.effect;
  const rules = [...new Set(entry.findings.map((finding) => finding.rule))].join(", ");
  const name = entry.agent ? `${entry.agent.type ?? "sub-agent"} › ${title(entry)}` : title(entry);
  return el(`li.${tone}`, set(
    anchor(href,
      el("time", clock(entry.time)), el("span.dot"),
      el("span.cut", el(entry.tool ? "span.tool" : "strong.tool", name), " ", el("code", entry.subject)),
      status(entry) ?? el("span"),
      rules && el("span.why.cut", rules)),
    { "data-id": entry.id, "data-result": entry.result?.id ?? "" }));
}

/** @type {(list: HTMLElement) => void} */
function moveByArrows(list) {
  /** @type {Record<string, number>} */
  const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
  list.addEventListener("keydown", (key) => {
    if (!steps[key.key] || key.altKey || key.ctrlKey || key.metaKey) return;
    key.preventDefault();
    const links = [...list.querySelectorAll("a")];
    const next = links[links.findIndex((one) => one === document.activeElement) + steps[key.key]];
    next?.focus();
    if (next) location.replace(next.href);
  });
}

/**
 * Shows another decision of the session that is on the page, without reloading the timeline.
 * @param {ParentNode} page
 * @param {string | null} id
 * @returns {Promise<void>}
 */
export async function select(page, id) {
  const detail = page.querySelector(".detail");
  if (!(detail instanceof HTMLElement)) return;
  const links = [...page.querySelectorAll("a")].filter((one) => one.dataset.id);
  id ??= (links.findLast((one) => one.querySelector(".why")) ?? links.at(-1))?.dataset.id ?? "";
  for (const one of links) one.ariaCurrent = one.dataset.id === id || (id && one.dataset.result === id) ? "true" : null;
  const current = links.find((one) => one.ariaCurrent);
  detail.dataset.id = id;
  const content = id ? await get("decision", { id }).then((decision) => decisionView(decision, current?.dataset.result), (error) => [failure(error)]) : [];
  if (detail.dataset.id !== id) return;
  const hadFocus = detail.contains(document.activeElement);
  detail.replaceChildren(...content);
  detail.hidden = !id;
  if (hadFocus) detail.focus();
  (getComputedStyle(detail).position === "static" ? detail : current)?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {URLSearchParams} query
 * @returns {Promise<Node[]>}
 */
export async function timelineView(query) {
  const [session, only] = [query.get("session"), query.get("only")];
  let page = await get("timeline", { session, only });
  let lines = page.lines;
  const list = el("ol");
  const draw = () =>
    list.replaceChildren(...fold(lines).flatMap((entry, index, all) => [
      ...(index && day(all[index - 1].time) === day(entry.time) ? [] : [el("li.day", day(entry.time))]),
      item(entry, link("session", { session, only, id: entry.id })),
    ]));
  draw();
  moveByArrows(list);
  const earlier = moreButton("Show earlier decisions", async () => {
    page = await get("timeline", { session, only, before: page.next });
    lines = [...page.lines, ...lines];
    draw();
    list.querySelector("a")?.focus();
    return page.next > 0;
  });
  const about = page.session;
  const filter = choices("Decisions shown", [["All", link("session", { session }), !only], ["With findings", link("session", { session, only: "findings" }), !!only]]);
  return [
    heading(folderName(about.project), [about.session, hostName(about), counted(about.seq, "decision")].filter(Boolean).join(" · "), el("div.row", findingBadges(about), filter)),
    el("div.split",
      set(el("section.card.timeline", page.next > 0 && earlier, list, !lines.length && el("p.empty", "No rule has objected in this session.")), { "aria-label": "Timeline" }),
      set(el("section.card.pad.detail"), { "aria-label": "Decision", tabindex: 0 })),
  ];
}
