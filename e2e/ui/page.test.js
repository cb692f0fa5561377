// Drives `skillgate ui` in Chromium. .ci/parts/ui runs it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { fill, markup } from "./demo.js";

/** @typedef {import("playwright-core").Page} Page */

const program = process.env.SKILLGATE_PROGRAM ?? "skillgate";
const home = realpathSync(mkdtempSync(join(tmpdir(), "ui-")));
const { story, outcomes } = await fill(program, home);
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });

/** @type {(() => Promise<unknown>)[]} */
const stops = [];
after(async () => {
  await browser.close();
  await Promise.all(stops.map((stop) => stop()));
  rmSync(home, { recursive: true });
});

/** @type {(folder: string) => Promise<string>} */
async function serve(folder) {
  const server = spawn(program, ["ui", "--json"], { env: { HOME: folder }, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  stops.push(() => (server.kill(), exited));
  const [line] = await once(createInterface({ input: server.stdout }), "line");
  return JSON.parse(line).url;
}
const url = await serve(home);

/** @type {(page: Page) => Promise<unknown>} */
const settled = (page) => page.waitForSelector('main[aria-busy="false"]');

/**
 * Opens a view, and fails on any error in the page or any request to another address.
 * @param {string} address
 * @param {(page: Page) => Promise<void>} work
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @returns {Promise<void>}
 */
async function visit(address, work, options) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 940 }, locale: "en-US", ...options });
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address.split("#")[0]) || problems.push(request.url()));
  await page.goto(address);
  await settled(page);
  await work(page);
  await page.close();
  assert.deepEqual(problems, []);
}

test("sessions come in pages, newest first", () => visit(url, async (page) => {
  assert.equal(await page.locator("tbody tr").count(), 20);
  assert.match(await page.locator("tbody tr").first().innerText(), /billing-api[^]*2 denied\s+1 asked/);
  await page.getByRole("button", { name: "Show older sessions" }).click();
  await page.locator(".more").waitFor({ state: "detached" });
  assert.equal(await page.locator("tbody tr").count(), 25);
}));

test("a decision links to the runs behind it", () => visit(`${url}#session?session=${story}`, async (page) => {
  const detail = page.getByRole("region", { name: "Decision" });
  for (const [call, evidence, shown] of [
    ["git push origin main", "Bash result: go test ./...", "Bash result"],
    ["db/0042_add_currency.sql", "Skill result: migrations", "Skill result"],
    ["db/0042_add_currency.sql", "Read result", "Read result"],
  ]) {
    await page.locator(".timeline a", { hasText: call }).last().click();
    await detail.locator("> pre", { hasText: call }).waitFor();
    await detail.getByRole("link", { name: evidence }).first().click();
    await detail.getByRole("heading", { name: shown }).waitFor();
    assert.ok((await page.locator(".timeline a[aria-current]").innerText()).includes(shown.split(" ")[0]));
  }
}));

test("the keyboard alone reaches a denial and its fix", () => visit(url, async (page) => {
  /** @type {(selector: string) => Promise<void>} */
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 20 && !(await page.locator(`${selector}:focus`).count()); presses++) await page.keyboard.press("Tab");
  };
  await tabTo("tbody a");
  await page.keyboard.press("Enter");
  await page.waitForSelector(".timeline");
  await tabTo(".timeline a");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("j");
  assert.match(await page.locator(".finding", { hasText: "rule.migrations" }).first().innerText(), /Fix:/);
}));

test("denials are charted, with what the agent did next", () => visit(`${url}#denials`, async (page) => {
  const total = Object.values(outcomes).reduce((sum, count) => sum + count);
  const bars = await page.locator(".chart rect").allTextContents();
  assert.equal(bars.reduce((sum, text) => sum + Number(text.split(": ").at(-1)), 0), total);
  assert.deepEqual((await page.locator(".tiles .dim").allInnerTexts()).map((text) => parseInt(text)), Object.values(outcomes));
  await page.getByRole("link", { name: "rule.no-force" }).click();
  await page.locator("tr", { hasText: "repeated" }).first().getByRole("link").click();
  assert.match(await page.locator(".finding").innerText(), /History is shared/);
}));

test("a receipt shows its files and output", () => visit(`${url}#receipts`, async (page) => {
  assert.match(await page.locator("article").first().innerText(), /outputs bound[^]*python train.py[^]*model.bin · \d+ bytes · sha256 \w{8}[^]*loss 0.184/);
}));

test("an agent's text stays text, however far back it is", () => visit(url, async (page) => {
  await page.getByRole("link", { name: "odd-text" }).click();
  await page.getByRole("button", { name: "Show earlier decisions" }).click();
  await page.locator(".timeline a", { hasText: "echo" }).click();
  assert.equal(await page.locator(".detail > pre", { hasText: "echo" }).innerText(), `echo '${markup}' \\u001b[2J\\u202e`);
  assert.equal(await page.locator("main img, main b").count(), 0);
}));

test("without the token there is no page", async () => {
  const page = await browser.newPage();
  assert.equal((await page.goto(new URL("/", url).href))?.status(), 401);
  await page.close();
});

test("an empty ledger and a lost session say so", async () => {
  const empty = await serve(join(home, "nobody"));
  for (const [view, text] of [["", /Nothing is recorded/], ["denials", /No call was denied/], ["receipts", /no receipt/], ["session?session=x", /not in the ledger/]]) {
    await visit(`${empty}#${view}`, async (page) => assert.match(await page.locator("main").innerText(), /** @type {RegExp} */ (text)));
  }
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`each view is accessible, and fits a phone, in ${colorScheme}`, async () => {
    for (const view of ["sessions", "denials", "receipts", `session?session=${story}`]) {
      await visit(`${url}#${view}`, async (page) => {
        if (view.includes("?")) {
          await page.locator(".timeline li.deny a").last().click();
          await page.locator(".finding", { hasText: "rule.tested" }).waitFor();
        }
        if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${view.split("?")[0]}-${colorScheme}.png`) });
        await page.evaluate(axe.source);
        const { violations } = /** @type {import("axe-core").AxeResults} */ (await page.evaluate("axe.run({preload: false})"));
        assert.deepEqual(violations.map(({ id, nodes }) => `${view}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
        const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        const bySystem = await background();
        await page.locator("#theme").click();
        assert.equal((await background()) === bySystem, colorScheme === "light");
        await page.setViewportSize({ width: 390, height: 800 });
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, view);
      }, { colorScheme, deviceScaleFactor: 1.5 });
    }
  });
}
