/** @import {Hit, Query} from "./api.js" */
/** @import {View} from "./app.js" */
import { get } from "./api.js";
import { el, empty, failure, set } from "./dom.js";
import { focusRow, moreButton, showIn, sync } from "./lists.js";
import { moment } from "./words.js";

const screenful = 20;
/** New rows push the oldest ones out of a list of this length, unless the reader has asked for more. */
const keptRows = 500;
/** After this many requests for what is new, the list starts afresh. */
const catchUpRequests = 10;

/**
 * The decisions that a search finds, newest first. Each request reads only a stretch of the ledger, so it goes on until a screenful is found.
 * @param {"decisions" | "receipts"} name
 * @param {Query} filter
 * @param {{frame: HTMLElement, list: HTMLElement, draw: (hit: Hit) => HTMLElement, nothing: string}} look `frame` holds `list`, or is it
 * @returns {Promise<View>}
 */
export async function feed(name, filter, { frame, list, draw, nothing }) {
  let { lines, next, reached, settled } = await get(name, filter);
  let [wanted, searching] = [screenful, false];
  const [foot, progress] = [el("div"), set(el("p.dim.progress"), { role: "status" })];
  const more = moreButton(`Show older ${name}`, async () => {
    const shown = lines.length;
    wanted = shown + screenful;
    await searchOn();
    focusRow(list, shown);
  });

  const show = () => {
    sync(list, lines, (hit) => hit.id, draw);
    frame.hidden = !lines.length;
    progress.textContent = next && lines.length < wanted ? `Searching…${reached ? ` so far back to ${moment(reached)}.` : ""}` : "";
    showIn(foot, next ? lines.length >= screenful && more : !lines.length && empty(nothing));
  };

  const searchOn = async () => {
    if (searching) return;
    searching = true;
    try {
      while (next && lines.length < wanted && list.isConnected) {
        const before = next;
        const page = await get(name, { ...filter, before });
        if (before === next) [lines, next, reached] = [[...lines, ...page.lines], page.next, page.reached];
        show();
      }
    } finally {
      searching = false;
    }
  };
  const open = async () => void searchOn().catch((error) => progress.replaceChildren(failure(error).textContent));

  const refresh = async () => {
    const newest = await get(name, { ...filter, after: settled });
    let [page, fresh] = [newest, newest.lines];
    for (let requests = 1; page.next && requests < catchUpRequests; requests++) {
      page = await get(name, { ...filter, after: settled, before: page.next });
      fresh = [...fresh, ...page.lines];
    }
    if (page.next) [lines, next, reached] = [[], page.next, page.reached];
    const all = new Map([...lines, ...fresh.filter((hit) => hit.position >= next)].map((hit) => [hit.id, hit]));
    lines = [...all.values()].sort((a, b) => b.position - a.position);
    const kept = keptRows + wanted;
    if (lines.length > kept) [lines, next] = [lines.slice(0, kept), lines[kept - 1].position];
    settled = newest.settled;
    show();
    await open();
  };

  show();
  return { nodes: [frame, progress, foot], open, refresh };
}
