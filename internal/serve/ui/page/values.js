// Shows what the gates recorded, whatever its shape, as people would write it.
/** @import {Line} from "./api.js" */
/** @import {Child} from "./dom.js" */
import { badge, button, el, set } from "./dom.js";
import { duration, fromProject, moment, rounded, size } from "./words.js";

const hashes = /\b([0-9a-f]{24,})\b/;

/**
 * @param {HTMLElement} source shows for a moment that it was copied
 * @param {string} text
 * @returns {Promise<void>}
 */
export async function copy(source, text) {
  source.dataset.note = await navigator.clipboard.writeText(text).then(() => "Copied", () => "The browser does not allow copying");
  setTimeout(() => delete source.dataset.note, 1500);
}

/**
 * A hash or an id, cut short until a press shows it whole and copies it.
 * @param {string} whole
 * @param {number} [length]
 * @returns {HTMLElement}
 */
export function digest(whole, length = 8) {
  const element = button(".digest", whole.slice(0, length), (self) => {
    self.textContent = whole;
    return copy(self, whole);
  });
  return set(element, { title: `Copy ${whole}` });
}

/** @type {(name: string) => string} */
export const spaced = (name) => (/^[a-z]+([A-Z][a-z0-9]+)+$/.test(name) ? name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`) : name);

/** Milliseconds since 1970, from 2001 to 2286. Only a size in bytes gets as large. */
const [earliestTime, latestTime] = [1e12, 1e13];

/** @type {(amount: number, name: string) => string} */
function quantity(amount, name) {
  if (/bytes$/i.test(name)) return size(amount);
  if (amount >= earliestTime && amount < latestTime) return moment(amount);
  if (/seconds$/i.test(name)) return duration(amount * 1000);
  return /(^m|M)s$/.test(name) ? duration(amount) : rounded(amount);
}

/** @type {(parts: Child[][], separator: string) => Child[]} */
const joined = (parts, separator) => parts.filter((part) => part.length).flatMap((part, index) => (index ? [separator, ...part] : part));

/**
 * @param {unknown} value
 * @param {string} project paths in it are shortened
 * @param {string} [name] tells the unit of a number
 * @returns {Child[]} the value on one line; nothing for one that is empty
 */
export function inline(value, project, name = "") {
  if (value === null || value === undefined || value === "") return [];
  if (typeof value === "number") return [quantity(value, name)];
  if (typeof value === "boolean") return [value ? "yes" : "no"];
  if (Array.isArray(value)) return joined(value.map((one) => inline(one, project, name)), ", ");
  if (typeof value === "object") return joined(members(value, project), " · ");
  const text = String(value);
  if (/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)$/.test(text)) return [moment(text)];
  return fromProject(text, project).split(hashes).map((part, index) => (index % 2 ? digest(part) : part));
}

/** @type {(value: object, project: string) => Child[][]} each member that is not empty, after its name unless that is only a hash */
const members = (value, project) =>
  Object.entries(value).flatMap(([name, member]) => {
    const shown = inline(member, project, name);
    const label = !hashes.test(name) && el("span.dim", `${spaced(fromProject(name, project).replace(/(Ms|Seconds|Bytes)$/, "").replace(/^bytes$/, "size"))} `);
    return shown.length ? [[label, ...shown]] : [];
  });

/** @type {(value: unknown, project: string) => Child[]} */
export function chips(value, project) {
  const isRecord = typeof value === "object" && value && !Array.isArray(value);
  const parts = isRecord ? members(value, project) : [value].flat().map((one) => inline(one, project));
  return joined(parts.filter((part) => part.length).map((part) => [el("code.chip", part)]), " ");
}

/** @type {(line: Line) => HTMLElement | undefined} the badge of a decision that is more than a plain allow */
export function verdict(line) {
  if (line.effect !== "allow") return badge(line.effect, line.effect);
  if (line.off) return badge("warn", "gates off");
  const [first] = line.findings;
  return first && badge("plain", first.muted === "waived" ? "waived" : `would ${first.would}`);
}

/** @type {(line: Line) => string} */
export function toneOf(line) {
  if (line.effect !== "allow") return line.effect;
  if (line.off) return "warn";
  return line.tool && !line.findings.length ? "allow" : "plain";
}
