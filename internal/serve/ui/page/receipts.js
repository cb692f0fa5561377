/** @import {BoundFile, GateRecord, Line} from "./api.js" */
/** @import {View} from "./app.js" */
/** @import {Child} from "./dom.js" */
import { linkToDecision } from "./api.js";
import { anchor, badge, el, heading, item } from "./dom.js";
import { feed } from "./feed.js";
import { menus } from "./filters.js";
import { digest } from "./values.js";
import { counted, dotted, duration, folderName, fromProject, moment, size, who } from "./words.js";

/** @type {(record: GateRecord) => boolean} */
export const isReceipt = (record) => record.stage === "compliance-result";

/** @type {(role: string, file: BoundFile, project: string) => HTMLElement} */
function fileRow(role, { path, from, sha256, bytes, files }, project) {
  const about = dotted(from && `from ${from}`, !!files && counted(files, "file"), sha256 ? `${size(bytes ?? 0)} · sha256 ` : "missing");
  return item(role, el("p", el("code.bare", fromProject(path, project)), el("span.dim", ` · ${about}`), sha256 && digest(sha256)));
}

/** @type {(receipt: GateRecord) => Child[]} */
const badges = (receipt) => [
  receipt.toolSuccess ? badge("allow", "succeeded") : badge("deny", "no success"),
  receipt.receiptComplete && badge("allow", "outputs bound"),
  receipt.evidence && badge("ask", "counts as proof"),
  receipt.vouched && badge("warn", "on the user's word"),
];

/**
 * @param {GateRecord} receipt
 * @param {string} project
 * @param {Child[]} [head] what follows its badges
 * @returns {Child[]}
 */
export function receiptBody(receipt, project, head = []) {
  const { action, sources = [], artifacts = [], checks = [], rulings = [] } = receipt;
  const rows = [
    action?.id && item("step", el("p", action.id)),
    action?.hypothesis && item("hypothesis", el("p", action.hypothesis)),
    ...sources.map((file) => fileRow(file.role ?? "source", file, project)),
    ...artifacts.map((file) => fileRow("output", file, project)),
    ...checks.map((check) => item("check", el("p", el("code.bare", check.command), el("span.dim", ` · passed ${moment(check.passedAt)}`)))),
    ...rulings.map((ruling) => item("ruling", el("p", `“${ruling.quote}”`, el("span.dim", ` · ${fromProject(ruling.path, project)}`)))),
    receipt.commit && item("commit", el("p", digest(receipt.commit))),
    !!receipt.wallMs && item("took", el("p", duration(receipt.wallMs))),
  ];
  return [
    el("div.row", badges(receipt), head),
    receipt.receiptError && el("p.finding.warn", receipt.receiptError),
    rows.some(Boolean) && el("ul.items", rows),
    receipt.outputExcerpt && el("pre", receipt.outputExcerpt),
  ];
}

/** @type {(line: Line) => HTMLElement} */
const cards = (line) =>
  el("div.stack", (line.records ?? []).filter(isReceipt).map((receipt) =>
    el("article.card.pad.stack", receiptBody(receipt, line.project, [
      el("h2.mono", receipt.action?.command ?? line.subject ?? line.tool),
      el("span.dim.end", dotted(folderName(line.project), who(line))),
      anchor(linkToDecision(line), moment(line.time)),
    ]))));

/** @type {(query: Record<string, string>) => Promise<View>} */
export async function receiptsView({ project, q }) {
  const list = el("div.stack.rows");
  const nothing = project || q ? "No receipt matches." : "There is no receipt yet. Each run of a managed action leaves one; `skillgate pin` registers an action.";
  const [view, filters] = await Promise.all([feed("receipts", { project, q }, { frame: list, list, draw: cards, nothing }), menus()]);
  return { ...view, nodes: [heading("Receipts", "What each tracked run was given and what it left, newest first.", filters.project), ...view.nodes] };
}
