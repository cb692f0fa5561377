/** @import {Session} from "./api.js" */
/** @import {View} from "./app.js" */
import { get, link } from "./api.js";
import { anchor, badge, el, empty, heading, set, table } from "./dom.js";
import { menus } from "./filters.js";
import { focusRow, moreButton, showIn, sync } from "./lists.js";
import { dotted, duration, folderName, moment, who } from "./words.js";

const findingNames = { deny: "denied", ask: "asked", warn: "warned", allow: "muted" };

/** @type {(session: Session) => HTMLElement[]} */
export const findingBadges = (session) => [
  ...Object.entries(findingNames)
    .filter(([effect]) => session.findings[effect])
    .map(([effect, name]) => badge(effect === "allow" ? "plain" : effect, `${session.findings[effect]} ${name}`)),
  ...(session.latest?.off ? [badge("warn", "gates off")] : []),
];

/** @type {(session: Session) => string} */
export const whose = ({ host, machine, latest }) => dotted(host, who({ user: latest?.user, machine: latest?.machine ?? machine }));

/** @type {(session: Session) => HTMLElement} */
const row = (session) =>
  el("tr",
    el("td.cut.name", set(anchor(link("session", { session: session.session }), folderName(session.project)), { title: session.project })),
    el("td", el("div.row.tight", findingBadges(session))),
    el("td.dim.next", moment(session.lastTime)),
    el("td.dim.cut", whose(session)),
    // A session that is only kept for its receipts has no first time.
    el("td.dim.wide", session.firstTime ? duration(session.lastTime - session.firstTime) : "–"),
    el("td.dim.wide", session.seq.toLocaleString()),
    set(el("td.mono.dim.cut.wide.id", session.session), { title: session.session }));

/** @type {(query: Record<string, string>) => Promise<View>} */
export async function sessionsView({ project }) {
  const [list, foot] = [el("tbody.rows"), el("div")];
  const frame = table(["Project", "Findings", "Last active", "Agent", "Length", "Decisions", "Session"], list);
  const nothing = empty(project ? "No session matches." : "Nothing is recorded yet. Run `skillgate init` in a project, then start your agent there.");
  let pages = 1;

  // Any session may have moved up, so all that are shown are read again.
  const refresh = async () => {
    const wanted = pages;
    /** @type {Session[]} */
    const sessions = [];
    let hasMore = true;
    for (let count = 0; count < wanted && hasMore; count++) {
      const page = await get("sessions", { project, before: sessions.at(-1)?.session, active: sessions.at(-1)?.lastTime });
      sessions.push(...page.sessions);
      hasMore = page.more;
    }
    if (wanted !== pages) return;
    sync(list, sessions, (session) => session.session, row);
    frame.hidden = !sessions.length;
    showIn(foot, sessions.length ? hasMore && more : nothing);
  };
  const more = moreButton("Show older sessions", async () => {
    const shown = list.children.length;
    pages++;
    await refresh();
    focusRow(list, shown);
  });

  const [filters] = await Promise.all([menus(), refresh()]);
  return { nodes: [heading("Sessions", "The agents' sessions, the last one active first.", filters.project), frame, foot], refresh };
}
