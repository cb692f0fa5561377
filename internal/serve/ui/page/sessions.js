/** @import {Session} from "./api.js" */
import { get, link } from "./api.js";
import { anchor, badge, el, empty, heading, moreButton, set, table } from "./dom.js";
import { duration, folderName, moment } from "./words.js";

const findingNames = { deny: "denied", ask: "asked", warn: "warned", allow: "muted" };

/** @type {(session: Session) => HTMLElement[]} */
export const findingBadges = (session) =>
  Object.entries(findingNames)
    .filter(([effect]) => session.findings[effect])
    .map(([effect, name]) => badge(effect === "allow" ? "plain" : effect, `${session.findings[effect]} ${name}`));

/** @type {(session: Session) => string} */
export const hostName = (session) => [session.host, session.machine].filter(Boolean).join(" on ");

/** @type {(session: Session) => HTMLElement} */
const row = (session) =>
  el("tr",
    el("td.cut", set(anchor(link("session", { session: session.session }), folderName(session.project)), { title: session.project })),
    el("td.mono.dim.cut", session.session),
    el("td", hostName(session) || "–"),
    // A session that is only kept for its receipts has no first time.
    el("td", moment(session.firstTime || session.lastTime)),
    el("td", session.firstTime ? duration(session.lastTime - session.firstTime) : "–"),
    el("td", session.seq.toLocaleString()),
    el("td", el("div.row", findingBadges(session))));

/** @returns {Promise<Node[]>} */
export async function sessionsView() {
  let page = await get("sessions");
  const head = heading("Sessions", "Each agent session that skillgate has judged, newest first.");
  if (!page.sessions.length) return [head, empty("Nothing is recorded yet. Run `skillgate init` in a project, then start your agent there.")];
  const list = table(["Project", "Session", "Host", "Started", "Length", "Decisions", "Findings"], page.sessions.map(row));
  const more = moreButton("Show older sessions", async () => {
    const last = page.sessions.at(-1);
    page = await get("sessions", { before: last?.session, started: last?.firstTime });
    const rows = page.sessions.map(row);
    list.querySelector("tbody")?.append(...rows);
    rows[0]?.querySelector("a")?.focus();
    return page.more;
  });
  return page.more ? [head, list, more] : [head, list];
}
