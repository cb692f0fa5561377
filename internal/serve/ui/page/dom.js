/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * Writes out the characters that are invisible or reorder text, so that a command cannot look like another.
 * @param {string} text
 * @returns {string}
 */
const visible = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * Children only ever become text nodes: nothing from the ledger is parsed as markup.
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(String(child)));
  }
  return element;
}

/**
 * @param {string} selector a tag and its classes, as in "p.dim"
 * @param {...(Child | Child[])} children
 * @returns {HTMLElement}
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes.length ? { class: classes.join(" ") } : {}, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @returns {E}
 */
export const set = (element, attributes) => fill(element, attributes, []);

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Child | Child[])} children
 * @returns {SVGElement}
 */
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {string} href
 * @param {...(Child | Child[])} children
 * @returns {HTMLElement}
 */
export const anchor = (href, ...children) => set(el("a", ...children), { href });

/**
 * @param {string} tone allow, warn, ask, deny or plain
 * @param {string} text
 * @returns {HTMLElement}
 */
export const badge = (tone, text) => el(`span.badge.${tone}`, text);

/**
 * @param {string} text with `code` between backticks
 * @returns {Child[]}
 */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));

/**
 * @param {string} title
 * @param {Child} subtitle
 * @param {...(Child | Child[])} controls
 * @returns {HTMLElement}
 */
export const heading = (title, subtitle, ...controls) => el("div.head", el("div", el("h1", title), el("p.dim", subtitle)), el("div.row", ...controls));

/**
 * @param {string} selector its classes, as in ".quiet"
 * @param {string} text
 * @param {(button: HTMLElement) => unknown} press
 * @returns {HTMLElement}
 */
export function button(selector, text, press) {
  const element = set(el(`button${selector}`, text), { type: "button" });
  element.addEventListener("click", () => press(element));
  return element;
}

/**
 * @param {string} name
 * @param {...(Child | Child[])} children
 * @returns {HTMLElement} a row of a list of named things
 */
export const item = (name, ...children) => el("li", el("span.dim", name), ...children);

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
export const empty = (text) => el("p.card.empty", prose(text));

/**
 * @param {string} label
 * @param {[text: string, href: string, current: boolean][]} options
 * @returns {HTMLElement}
 */
export const choices = (label, options) =>
  set(el("nav.switch", options.map(([text, href, current]) => set(anchor(href, text), current ? { "aria-current": "true" } : {}))), { "aria-label": label });

/**
 * @param {string[]} columns
 * @param {HTMLElement} body
 * @returns {HTMLElement}
 */
export const table = (columns, body) => el("div.card.table", el("table", el("thead", el("tr", columns.map((name) => el("th", name)))), body));

/**
 * @param {unknown} error
 * @returns {HTMLElement}
 */
export const failure = (error) => set(empty(error instanceof Error ? error.message : String(error)), { role: "alert" });
