// The keys that work anywhere on the page, and the search box.
import { here, link } from "./api.js";

const search = /** @type {HTMLInputElement} */ (document.querySelector("#search"));
const typingMs = 250;

/** @type {(by: number) => void} moves the focus along the rows of a list, starting at the first one in view */
export function stepRows(by) {
  const rows = [...document.querySelectorAll(".rows > *")];
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  const target = at < 0 ? rows.find((row) => row.getBoundingClientRect().top >= 0) : rows[at + by];
  target?.querySelector("a")?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

/** @returns {void} */
function find() {
  const { view, query } = here();
  const isSearchable = view === "decisions" || view === "receipts";
  const address = isSearchable ? link(view, { ...query, q: search.value }) : link("decisions", { project: query.project, q: search.value });
  if (isSearchable && query.q) location.replace(address);
  else location.hash = address;
}

/** @returns {boolean} whether the user is at the search box; if not, it is made to show the address's text */
export function syncSearch() {
  const { view, query } = here();
  search.placeholder = view === "receipts" ? "Search receipts" : "Search commands";
  if (!typing) search.value = query.q ?? "";
  return document.activeElement === search;
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let typing;

/** @type {(step: (by: number) => void) => void} */
export function listen(step) {
  /** @type {(wait: number) => void} */
  const findAfter = (wait) => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = undefined;
      find();
    }, wait);
  };
  search.addEventListener("input", () => findAfter(typingMs));
  addEventListener("keydown", (press) => {
    const target = /** @type {HTMLElement} */ (press.target);
    const inList = target.closest(".rows, .timeline");
    if (press.altKey || press.ctrlKey || press.metaKey || press.isComposing) return;
    if (target === search) {
      if (press.key === "Enter") findAfter(0);
      else if (press.key === "ArrowDown") step(1);
      else return;
    } else if (press.key === "/") search.focus();
    else if (press.key === "j" || (inList && press.key === "ArrowDown")) step(1);
    else if (press.key === "k" || (inList && press.key === "ArrowUp")) step(-1);
    else return;
    press.preventDefault();
  });
}
