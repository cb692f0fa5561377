/** @import {Line} from "./api.js" */

/** @type {(time: string | number) => string} */
export const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

/** @type {(time: string | number) => string} */
export const day = (time) => new Date(time).toLocaleDateString([], { month: "short", day: "numeric" });

/** @type {(time: string | number) => string} */
export const moment = (time) => `${day(time)}, ${clock(time)}`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(path: string) => string} */
export const folderName = (path) => path.split("/").findLast(Boolean) ?? "skillgate";

/** @type {(milliseconds: number) => string} */
export function duration(milliseconds) {
  const seconds = Math.round(Math.max(0, milliseconds) / 1000);
  if (seconds < 90) return `${seconds} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86400)} days`;
}

/** @type {Record<string, string>} */
const eventNames = {
  "session.start": "Session started", "session.end": "Session ended", "session.compact": "Context compacted", "agent.start": "Sub-agent started",
  prompt: "Prompt", answer: "Answer", step: "Results shown to the model", control: "You ran", prune: "Ledger pruned", invalid: "Malformed event",
};

/** @type {(line: Line) => string} */
export const title = (line) => (line.event === "tool.after" ? `${line.tool} result` : (line.tool ?? eventNames[line.event] ?? line.event));

/**
 * Puts a value on one line, with digests cut short and paths relative to the project.
 * @param {unknown} value
 * @param {string} project
 * @returns {string}
 */
export function compact(value, project) {
  if (Array.isArray(value)) return value.map((item) => compact(item, project)).join(", ");
  if (typeof value === "object" && value) return members(value, project).map((pair) => pair.join(" ")).join(" · ");
  const text = String(value).replace(/\b([0-9a-f]{8})[0-9a-f]{16,}\b/g, "$1");
  return project.length > 1 ? text.replaceAll(`${project}/`, "").replaceAll(project, ".") : text;
}

/**
 * @param {object} value
 * @param {string} project
 * @returns {string[][]} the name and the compact text of each member that has any
 */
export const members = (value, project) =>
  Object.entries(value)
    .map(([key, item]) => [key, ["time", "from", "until"].includes(key) && typeof item === "number" ? moment(item) : compact(item, project)])
    .filter(([, text]) => text);
