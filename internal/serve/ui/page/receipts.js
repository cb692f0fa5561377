/** @import {BoundFile, GateRecord, Line} from "./api.js" */
import { get, linkToDecision } from "./api.js";
import { anchor, badge, el, empty, heading, moreButton } from "./dom.js";
import { compact, counted, duration, folderName, moment } from "./words.js";

/** @type {(role: string, files: BoundFile[] | undefined, project: string) => HTMLElement[]} */
const fileRows = (role, files, project) =>
  (files ?? []).map((file) =>
    el("li", el("span.dim", role), el("code", compact(file.path, project), el("span.dim", file.sha256 ? ` · ${counted(file.bytes ?? 0, "byte")} · sha256 ${compact(file.sha256, "")}` : " · missing"))));

/** @type {(line: Line, receipt: GateRecord) => HTMLElement} */
function card(line, receipt) {
  const files = [...fileRows("source", receipt.sources, line.project), ...fileRows("output", receipt.artifacts, line.project)];
  return el("article.card.pad.stack",
    el("div.row",
      receipt.toolSuccess ? badge("allow", "succeeded") : badge("deny", "no success"),
      receipt.receiptComplete && badge("allow", "outputs bound"),
      receipt.evidence && badge("ask", "counts as proof"),
      el("h2.mono.cut", line.subject ?? line.tool),
      el("span.dim.end", [folderName(line.project), receipt.wallMs ? duration(receipt.wallMs) : ""].filter(Boolean).join(" · ")),
      anchor(linkToDecision(line), moment(line.time))),
    receipt.receiptError && el("p.finding.warn", receipt.receiptError),
    files.length > 0 && el("ul.items", files),
    receipt.outputExcerpt && el("pre", receipt.outputExcerpt));
}

/** @type {(lines: Line[]) => HTMLElement[]} */
const cards = (lines) => lines.flatMap((line) => (line.records ?? []).filter((record) => record.stage === "compliance-result").map((receipt) => card(line, receipt)));

/** @returns {Promise<Node[]>} */
export async function receiptsView() {
  let page = await get("receipts");
  const head = heading("Receipts", "What each tracked run was given and what it left, newest first.");
  if (!page.lines.length) return [head, empty("There is no receipt yet. Each run of a managed action leaves one; `skillgate pin` registers an action.")];
  const list = el("div.stack", cards(page.lines));
  const more = moreButton("Show older receipts", async () => {
    page = await get("receipts", { before: page.next });
    const older = cards(page.lines);
    list.append(...older);
    older[0]?.querySelector("a")?.focus();
    return page.next > 0;
  });
  return page.next ? [head, list, more] : [head, list];
}
