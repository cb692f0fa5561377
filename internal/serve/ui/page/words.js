/** @import {Control, Line} from "./api.js" */

const clockFormat = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });
const dayFormat = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });
const dateFormat = new Intl.DateTimeFormat([], { dateStyle: "medium" });

/** @type {(time: string | number) => string} */
export const clock = (time) => clockFormat.format(new Date(time));

/** @type {(time: string | number) => string} */
export const day = (time) => (new Date(time).getFullYear() === new Date().getFullYear() ? dayFormat : dateFormat).format(new Date(time));

/** @type {(time: string | number) => string} */
export const moment = (time) => (Number.isNaN(new Date(time).getTime()) ? String(time) : `${day(time)}, ${clock(time)}`);

/** @type {(amount: number) => string} */
export const rounded = (amount) => amount.toLocaleString([], Math.abs(amount) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 });

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(...parts: (string | false | undefined)[]) => string} */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @type {(path: string) => string} */
export const folderName = (path) => path.split("/").findLast(Boolean) ?? "skillgate";

/** @type {(path: string, project: string) => string} */
export function fromProject(path, project) {
  if (project.length < 2 || !`${path}/`.startsWith(`${project}/`)) return path;
  return path.slice(project.length + 1) || ".";
}

/** @type {(milliseconds: number) => string} */
export function duration(milliseconds) {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 90) return `${seconds < 10 ? rounded(seconds) : Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86400)} days`;
}

/** @type {(bytes: number) => string} */
export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : counted(bytes, "byte");
}

/** @type {Record<string, string>} */
const eventNames = {
  "session.start": "Session started", "session.end": "Session ended", "session.compact": "Context compacted", "agent.start": "Sub-agent started",
  prompt: "Prompt", answer: "Answer", step: "Results shown to the model", prune: "Ledger pruned", invalid: "Malformed event",
};

/** @type {Record<string, string>} */
const controlNames = { off: "Gates switched off", on: "Gates switched on", waive: "Waiver", charge: "A job's time was charged" };

/** @type {(line: Line) => boolean} */
const endsWaiver = ({ control, time }) => control?.action === "waive" && (control.until ?? 0) <= Date.parse(time);

/** @type {(line: Line) => string} */
export function title(line) {
  if (line.control?.action === "waive" && line.effect === "deny") return "Waiver refused";
  if (line.control) return endsWaiver(line) ? "Waiver ended" : (controlNames[line.control.action] ?? line.control.action);
  return line.event === "tool.after" ? `${line.tool} result` : (line.tool ?? eventNames[line.event] ?? line.event);
}

/** @type {(line: Line) => string | undefined} */
export const subject = (line) => (line.control ? line.control.rule : line.subject);

/** @type {(control: Control) => string} */
export const waiverTerms = ({ until, reason }) => `until ${moment(until ?? 0)}: ${reason ?? "no reason was given"}`;

/** @type {(line: Line) => string | undefined} what a list says under a decision: its rules, or a waiver's terms */
export function why(line) {
  if (line.control?.action === "waive") return endsWaiver(line) ? line.control.reason : waiverTerms(line.control);
  return [...new Set(line.findings.map((finding) => finding.rule))].join(", ");
}

/** @type {(line: {user?: string, machine?: string, sender?: string}) => string} a row of the first release is known only by who shipped it */
export const who = ({ user, machine, sender }) => [user, machine ?? sender].filter(Boolean).join(" on ");
