// Lists that grow and change while they are being read.
import { button, failure } from "./dom.js";

/** @type {WeakMap<Element, Map<string, {json: string, node: HTMLElement}>>} */
const drawn = new WeakMap();

/**
 * Makes a list show some items. The rows that have not changed stay, and with them the focus, the scroll and selected text.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} draw
 * @returns {void}
 */
export function sync(list, items, keyOf, draw) {
  const before = drawn.get(list);
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  const now = new Map(items.map((item) => {
    const [old, json] = [before?.get(keyOf(item)), JSON.stringify(item)];
    return [keyOf(item), old?.json === json ? old : { json, node: draw(item) }];
  }));
  for (const [key, { node }] of before ?? []) if (now.get(key)?.node !== node) node.remove();
  let at = list.firstChild;
  for (const { node } of now.values()) {
    if (node === at) at = node.nextSibling;
    else list.insertBefore(node, at);
  }
  drawn.set(list, now);
  if (focused instanceof HTMLAnchorElement && focused !== document.activeElement) {
    [...list.querySelectorAll("a")].find((one) => one.href === focused.href)?.focus({ preventScroll: true });
  }
}

/**
 * A button that loads more, one load at a time. A failure shows beside it until the next try.
 * @param {string} text
 * @param {() => Promise<void>} load
 * @returns {HTMLElement}
 */
export function moreButton(text, load) {
  /** @type {HTMLElement | undefined} */
  let failed;
  return button(".more", text, async (self) => {
    if (self.ariaDisabled) return;
    failed?.remove();
    self.ariaDisabled = "true";
    await load().catch((error) => self.after((failed = failure(error))));
    self.ariaDisabled = null;
  });
}

/**
 * Leaves one element in a slot, or none. One that is there already keeps the focus.
 * @param {HTMLElement} slot
 * @param {HTMLElement | false} element
 * @returns {void}
 */
export function showIn(slot, element) {
  if (!element) slot.replaceChildren();
  else if (element.parentNode !== slot) slot.replaceChildren(element);
}

/**
 * @param {Element} list
 * @param {number} index
 * @returns {void}
 */
export const focusRow = (list, index) => list.children[index]?.querySelector("a")?.focus();
