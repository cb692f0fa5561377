import { denialsView } from "./denials.js";
import { failure } from "./dom.js";
import { receiptsView } from "./receipts.js";
import { sessionsView } from "./sessions.js";
import { select, timelineView } from "./timeline.js";

/** @type {Map<string, (query: URLSearchParams) => Promise<Node[]>>} */
const views = new Map([["session", timelineView], ["denials", denialsView], ["receipts", receiptsView]]);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

/** The view on the page, without its selected decision; and the number of the latest visit, which alone may draw. */
let [shown, latest] = ["", 0];

/** @returns {Promise<void>} */
async function route() {
  const [name, search] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(search);
  const id = query.get("id");
  query.delete("id");
  const [wanted, visit] = [`${name}?${query}`, ++latest];
  if (wanted !== shown) {
    main.ariaBusy = "true";
    const content = await (views.get(name) ?? sessionsView)(query).catch((error) => [failure(error)]);
    if (visit !== latest) return;
    main.replaceChildren(...content);
    if (shown) main.focus({ preventScroll: true });
    scrollTo(0, 0);
    shown = wanted;
    document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · skillgate`;
    const tab = name === "denials" || name === "receipts" ? name : "sessions";
    for (const link of document.querySelectorAll(".bar a")) link.ariaCurrent = link.getAttribute("href") === `#${tab}` ? "page" : null;
  }
  await select(main, id);
  if (visit === latest) main.ariaBusy = "false";
}

const themes = ["system", "light", "dark"];
const themeButton = /** @type {HTMLElement} */ (document.querySelector("#theme"));

/** @type {(theme: string) => void} */
function useTheme(theme) {
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = `Theme: ${theme}`;
  sessionStorage.setItem("theme", theme);
}

themeButton.addEventListener("click", () => useTheme(themes[(themes.indexOf(sessionStorage.getItem("theme") ?? "") + 1) % themes.length]));
useTheme(sessionStorage.getItem("theme") ?? "system");
addEventListener("hashchange", route);
await route();
