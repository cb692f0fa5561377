import { get, here, link } from "./api.js";
import { denialsView } from "./denials.js";
import { failure, set } from "./dom.js";
import { listen, stepRows, syncSearch } from "./keys.js";
import { follow, report } from "./live.js";
import { receiptsView } from "./receipts.js";
import { searchView } from "./search.js";
import { sessionsView } from "./sessions.js";
import { timelineView } from "./timeline.js";

/**
 * @typedef {object} View
 * @property {Node[]} nodes
 * @property {(id?: string) => Promise<void>} [open] runs once they are on the page, and when the address names another decision
 * @property {() => Promise<void>} [refresh] catches up with the ledger
 * @property {(by: number) => Promise<void>} [step] moves the selection
 *
 * @typedef {{key: string, view: View, pulse: string, scroll: number, focus: Element | null}} Visit a view, and the reader's place in it
 */

/** @type {Map<string, (query: Record<string, string>) => Promise<View>>} */
const views = new Map([["session", timelineView], ["decisions", searchView], ["denials", denialsView], ["receipts", receiptsView]]);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

/** @type {Visit[]} the latest ones, for Back and Forward; the last is on the page */
let visits = [];
const keptVisits = 12;
/** The number of the latest change of address, which alone may draw; and the ledger's pulse as it was last seen. */
let [latest, pulse] = [0, await get("pulse").catch(() => "")];

/** @type {(visit: Visit) => void} */
function show(visit) {
  const [left, focused] = [visits.at(-1), document.activeElement];
  if (left) [left.scroll, left.focus] = [scrollY, focused];
  visits = [...visits.filter(({ key }) => key !== visit.key), visit].slice(-keptVisits);
  main.replaceChildren(...visit.view.nodes);
  if (!syncSearch() && left) {
    const sameMenu = focused instanceof HTMLSelectElement ? main.querySelector(`select[name="${focused.name}"]`) : null;
    const target = sameMenu ?? (main.contains(visit.focus) ? visit.focus : main);
    /** @type {HTMLElement} */ (target).focus({ preventScroll: true });
  }
  scrollTo(0, visit.scroll);
  document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · skillgate`;
  const { view, query } = here();
  for (const tab of document.querySelectorAll(".bar nav a")) {
    const name = tab.getAttribute("data-view") ?? "";
    set(tab, { href: link(name, { project: query.project }) }).ariaCurrent = name === (view === "session" ? "sessions" : view) ? "page" : null;
  }
}

/** @returns {Promise<void>} */
async function route() {
  const { view: name, query } = here();
  const [key, turn] = [link(name, { ...query, id: null }), ++latest];
  // Only an entry of the history that was shown before has a state.
  let visit = history.state || visits.at(-1)?.key === key ? visits.find((one) => one.key === key) : undefined;
  history.replaceState("shown", "");
  main.ariaBusy = "true";
  if (!visit) {
    const before = pulse;
    const view = await (views.get(name) ?? sessionsView)(query).catch((error) => ({ nodes: [failure(error)] }));
    if (turn !== latest) return;
    visit = { key, view, pulse: before, scroll: 0, focus: null };
  }
  if (visit !== visits.at(-1)) show(visit);
  await visit.view.open?.(query.id).catch(report);
  if (turn === latest) main.ariaBusy = "false";
}

/** @type {(now: string) => Promise<void>} */
async function catchUp(now) {
  const visit = visits.at(-1);
  pulse = now;
  if (!visit || visit.pulse === now) return;
  await visit.view.refresh?.();
  visit.pulse = now;
}

const themes = ["system", "light", "dark"];
const themeButton = /** @type {HTMLElement} */ (document.querySelector("#theme"));

/** @type {(theme: string) => void} */
function useTheme(theme) {
  document.documentElement.dataset.theme = theme;
  set(themeButton, { title: `Theme: ${theme}`, "aria-label": `Theme: ${theme}` });
  sessionStorage.setItem("theme", theme);
}

themeButton.addEventListener("click", () => useTheme(themes[(themes.indexOf(sessionStorage.getItem("theme") ?? "") + 1) % themes.length]));
useTheme(sessionStorage.getItem("theme") ?? "system");
history.scrollRestoration = "manual";
listen((by) => (visits.at(-1)?.view.step?.(by).catch(report) ?? stepRows(by)));
addEventListener("hashchange", route);
await route();
follow(catchUp);
