import { get, here, linkWith } from "./api.js";
import { el, set } from "./dom.js";
import { folderName } from "./words.js";

/**
 * A menu that sets one value of the page's address.
 * @param {string} name
 * @param {string} label
 * @param {string[][]} options each a value and its text, the first being the one that selects all
 * @returns {HTMLElement}
 */
export function menu(name, label, options) {
  const current = here().query[name] ?? "";
  const offered = options.some(([value]) => value === current) ? options : [...options, [current, current]];
  const select = /** @type {HTMLSelectElement} */ (el(current ? "select.set" : "select", offered.map(([value, text]) => set(el("option", text), { value }))));
  select.value = current;
  select.addEventListener("change", () => {
    const chosen = linkWith({ [name]: select.value });
    select.value = current; // Back shows this view again.
    location.hash = chosen;
  });
  return set(select, { name, "aria-label": label });
}

/** @returns {Promise<{project: HTMLElement, rule: HTMLElement}>} the menus of what the ledger holds */
export async function menus() {
  const { projects, rules } = await get("choices");
  const named = projects.map((project) => [project, `${folderName(project)} – ${project}`]);
  return {
    project: menu("project", "Project", [["", "All projects"], ...named.sort((a, b) => a[1].localeCompare(b[1]))]),
    rule: menu("rule", "Rule", [["", "Any rule"], ...rules.map((rule) => [rule, rule])]),
  };
}
