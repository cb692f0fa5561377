/** @import {Line} from "./api.js" */
/** @import {View} from "./app.js" */
import { linkToDecision } from "./api.js";
import { anchor, badge, el, heading, set, table } from "./dom.js";
import { feed } from "./feed.js";
import { menu, menus } from "./filters.js";
import { toneOf, verdict } from "./values.js";
import { folderName, moment, subject, title, who, why } from "./words.js";

const effects = [
  ["", "Any effect"], ["deny", "Denied"], ["ask", "Asked"], ["warn", "Warned"], ["allow", "Allowed"],
  ["muted", "Observed or waived"], ["off", "With the gates off"], ["control", "Switches and waivers"],
];

/** @type {(line: Line) => HTMLElement} */
const row = (line) =>
  el(`tr.${toneOf(line)}`,
    el("td.lead",
      el("div.cut", anchor(linkToDecision(line), el("span.tool", title(line)), " ", el("code", subject(line)))),
      why(line) && el("div.why.cut", why(line))),
    el("td", verdict(line) ?? (line.tool && badge("allow", "allow"))),
    set(el("td.cut", folderName(line.project), who(line) && el("span.dim", ` · ${who(line)}`)), { title: line.project }),
    el("td.dim", moment(line.time)));

/** @type {(query: Record<string, string>) => Promise<View>} */
export async function searchView({ q, project, rule, effect }) {
  const list = el("tbody.rows");
  const isFiltered = q || project || rule || effect;
  const look = { frame: table(["Call", "Effect", "Project", "When"], list), list, draw: row, nothing: isFiltered ? "No decision matches." : "Nothing is recorded yet." };
  const [view, filters] = await Promise.all([feed("decisions", { q, project, rule, effect }, look), menus()]);
  const about = q ? `Those that match “${q}”, newest first.` : "Those of all sessions, newest first.";
  return { ...view, nodes: [heading("Decisions", about, isFiltered && anchor("#decisions", "Clear"), filters.project, filters.rule, menu("effect", "Effect", effects)), ...view.nodes] };
}
