/** @import {Answers, Line} from "./api.js" */
/** @import {View} from "./app.js" */
import { get, link } from "./api.js";
import { decisionView } from "./decision.js";
import { anchor, badge, choices, el, failure, heading, set } from "./dom.js";
import { moreButton, showIn, sync } from "./lists.js";
import { findingBadges, whose } from "./sessions.js";
import { digest, toneOf, verdict } from "./values.js";
import { clock, counted, day, folderName, subject, title, why } from "./words.js";

/** @typedef {Line & {result?: Line, day?: string}} Entry `day` is set on the first of a day */

/**
 * Folds each result that has nothing to say into its call, and leaves out steps.
 * @param {Line[]} lines
 * @param {string} kept the id of a decision that must be among them
 * @returns {Entry[]}
 */
function fold(lines, kept) {
  /** @type {Map<string | undefined, Entry>} */
  const calls = new Map();
  const entries = lines.flatMap((line) => {
    const call = calls.get(line.call);
    if (line.event === "tool.after" && call && !call.result && !line.findings.length) {
      call.result = line;
      return [];
    }
    /** @type {Entry} */
    const entry = { ...line };
    if (line.event === "tool.before") calls.set(line.call, entry);
    return line.event === "step" && !line.findings.length && line.id !== kept ? [] : [entry];
  });
  return entries.map((entry, index) => (index && day(entries[index - 1].time) === day(entry.time) ? entry : { ...entry, day: day(entry.time) }));
}

/** @type {(entry: Entry, href: string) => HTMLElement} */
function row(entry, href) {
  const name = entry.agent ? `${entry.agent.type ?? "sub-agent"} › ${title(entry)}` : title(entry);
  const failed = (entry.result ?? entry).ok === false;
  return el(`li.${toneOf(entry)}`, entry.day && el("p.day", entry.day), set(
    anchor(href,
      el("time", clock(entry.time)), el("span.dot"),
      el("span.cut", el(entry.tool ? "span.tool" : "strong.tool", name), " ", el("code", subject(entry))),
      verdict(entry) ?? (failed ? badge("plain", "failed") : el("span")),
      why(entry) && el("span.why.cut", why(entry))),
    { "data-id": entry.id, "data-result": entry.result?.id ?? "", tabindex: -1 }));
}

/** @type {Record<string, string>} skillgate's own sessions that have rows from every project */
const ownSessions = { "skillgate:control": "Switches and waivers", "skillgate:audit": "Pruning", "skillgate:invalid": "Malformed events" };

/** @type {(query: Record<string, string>) => Promise<View>} */
export async function timelineView({ session, only, id: linked }) {
  let { lines, next, later, session: about } = await get("timeline", { session, only, around: linked });
  let selected = "";
  const [list, top, bottom, size, badges] = [el("ol"), el("div"), el("div"), el("span"), el("div.row")];
  const timeline = set(el("section.card.timeline", top, list, bottom), { "aria-label": "Timeline" });
  const detail = set(el("section.card.pad.detail"), { "aria-label": "Decision", tabindex: 0 });
  const filter = choices("Decisions shown", [["All", link("session", { session }), !only], ["With findings", link("session", { session, only: "findings" }), !!only]]);
  const links = () => [...list.querySelectorAll("a")];
  const current = () => links().find(({ dataset }) => dataset.id === selected || (selected && dataset.result === selected));

  const draw = () => {
    sync(list, fold(lines, selected), (entry) => entry.id, (entry) => row(entry, link("session", { session, only, id: entry.id })));
    showIn(top, next > 0 && earlierButton);
    showIn(bottom, lines.length ? later && laterButton : el("p.empty", "No rule has objected in this session."));
    size.textContent = counted(about.seq, "decision");
    badges.replaceChildren(...findingBadges(about));
    const [chosen, all] = [current(), links()];
    // Tab enters the list at the selected row, and leaves it in one press.
    for (const one of all) [one.ariaCurrent, one.tabIndex] = [one === chosen ? "true" : null, one === (chosen ?? all[0]) ? 0 : -1];
  };

  /** @type {(page: Answers["timeline"]) => void} */
  const add = (page) => {
    lines = [...new Map([...lines, ...page.lines].map((line) => [line.id, line])).values()].sort((a, b) => a.seq - b.seq);
    about = page.session;
    draw();
  };
  const loadEarlier = async () => {
    const page = await get("timeline", { session, only, before: next });
    const fromEnd = timeline.scrollHeight - timeline.scrollTop;
    next = page.next;
    add(page);
    timeline.scrollTop = timeline.scrollHeight - fromEnd;
  };
  const loadLater = async () => {
    const page = await get("timeline", { session, only, after: lines.at(-1)?.seq });
    later = page.later;
    if (!lines.length) next = page.next;
    add(page);
  };
  const earlierButton = moreButton("Show earlier decisions", loadEarlier);
  const laterButton = moreButton("Show later decisions", loadLater);

  /** @type {(id?: string) => Promise<void>} */
  const open = async (id) => {
    const isFirst = !selected;
    id ??= (lines.findLast((line) => line.findings.length) ?? fold(lines, "").at(-1) ?? lines.at(-1))?.id ?? "";
    selected = id;
    // The address names the decision, so that it shows the same one when the session has gone on.
    history.replaceState(history.state, "", link("session", { session, only, id }));
    set(filter.children[0], { href: link("session", { session, id }) });
    if (id && id !== linked && !lines.some((line) => line.id === id)) {
      const page = await get("timeline", { session, only, around: id });
      if (selected !== id) return;
      ({ lines, next, later } = page);
    }
    linked = "";
    draw();
    detail.hidden = !id;
    if (list.contains(document.activeElement)) current()?.focus({ preventScroll: true });
    current()?.scrollIntoView({ block: isFirst ? "center" : "nearest" });
    const content = id ? await get("decision", { id }).then((decision) => decisionView(decision, current()?.dataset.result), (error) => [failure(error)]) : [];
    if (selected !== id) return;
    const hadFocus = detail.contains(document.activeElement);
    detail.replaceChildren(...content);
    detail.scrollTop = 0;
    if (hadFocus) detail.focus();
  };

  /** @type {(by: number) => Promise<void>} */
  const step = async (by) => {
    const neighbour = () => links()[links().findIndex((one) => one.ariaCurrent) + by];
    while (!neighbour() && (by < 0 ? next : later)) await (by < 0 ? loadEarlier() : loadLater());
    const target = neighbour();
    (target ?? current())?.focus({ preventScroll: true });
    if (target) await open(target.dataset.id);
  };

  const refresh = async () => {
    if (later) return;
    const [wasAtEnd, before] = [timeline.scrollHeight - timeline.scrollTop - timeline.clientHeight < 24, lines.length];
    await loadLater();
    if (wasAtEnd && lines.length > before) timeline.scrollTop = timeline.scrollHeight;
    if (!selected && timeline.isConnected) await open();
  };

  new ResizeObserver(() => current()?.scrollIntoView({ block: "nearest" })).observe(timeline);
  const own = ownSessions[session.split("@")[0]]; // A copy numbers the sessions of one name.
  const subtitle = el("span", !own && el("span.wide", `${about.project} · `), !own && whose(about) && `${whose(about)} · `, size, el("span.wide", " · ", digest(session, 40)));
  return { nodes: [heading(own ?? folderName(about.project), subtitle, badges, filter), el("div.split", timeline, detail)], open, step, refresh };
}
