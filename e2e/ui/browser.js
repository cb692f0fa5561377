// What the tests share: Chromium, and `skillgate ui` on a scratch home. .ci/parts/ui runs them in one process.
/** @import {BrowserContextOptions, Locator, Page} from "playwright-core" */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { program } from "./agent.js";

export const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
export const phone = { width: 420, height: 800 };

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ui-")));
/** @type {() => string} */
export const newHome = () => mkdtempSync(join(scratch, "h"));

/** @type {Map<string, () => Promise<unknown>>} stops each program, by its address or name */
export const stops = new Map();
after(async () => {
  await browser.close();
  await Promise.all([...stops.values()].map((stop) => stop()));
  rmSync(scratch, { recursive: true });
});

/** @type {(home: string) => Promise<string>} */
export async function serve(home) {
  const server = spawn(program, ["ui", "--json"], { env: { HOME: home }, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  const [line] = await once(createInterface({ input: server.stdout }), "line");
  const { url } = JSON.parse(line);
  stops.set(url, () => (server.kill(), exited));
  return url;
}

/**
 * Opens a view, and fails on any error in the page or any request to another address.
 * @param {string} address
 * @param {(page: Page) => Promise<unknown>} work
 * @param {BrowserContextOptions} [options]
 * @returns {Promise<void>}
 */
export async function visit(address, work, options) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 940 }, locale: "en-US", ...options });
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address.split("#")[0]) || problems.push(request.url()));
  try {
    await page.goto(address);
    await page.waitForSelector('main[aria-busy="false"]');
    await work(page);
  } finally {
    await page.close();
    assert.deepEqual(problems, []);
  }
}

/** @type {(part: Locator) => Promise<boolean>} whether all of it shows, without scrolling the window or a pane */
export const inView = (part) =>
  part.evaluate((element) => new Promise((answer) => new IntersectionObserver(([seen]) => answer(seen.intersectionRatio > 0.98)).observe(element)));

/** @type {(page: Page, name: string) => Promise<unknown>} */
export const photograph = async (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });

/** @type {(page: Page) => Promise<void>} */
export async function checkAccess(page) {
  await page.evaluate(axe.source);
  const { violations } = /** @type {import("axe-core").AxeResults} */ (await page.evaluate("axe.run({preload: false})"));
  assert.deepEqual(violations.map(({ id, nodes }) => `${page.url()}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
}
