// The views of `skillgate ui`, on two weeks of sessions.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { browser, checkAccess, inView, newHome, phone, photograph, serve, visit } from "./browser.js";
import { fill, markup } from "./demo.js";

const home = newHome();
const { story, outcomes } = await fill(home);
const url = await serve(home);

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
  await page.locator(".finding", { hasText: "rule.deploys" }).waitFor();
  await tabTo(".timeline a");
  assert.match(await page.locator(":focus").innerText(), /mcp__deploy__staging/, "Tab enters at the selected row");
  for (const key of ["ArrowUp", "k", "k"]) await page.keyboard.press(key);
  assert.match(await page.locator(".finding", { hasText: "rule.tested" }).innerText(), /Fix:/);
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(".detail:focus").count(), 1, "Tab leaves the list in one press");
}));

test("j and k work without tabbing in, and not while typing", () => visit(url, async (page) => {
  for (const key of ["j", "j", "k", "Enter"]) await page.keyboard.press(key);
  await page.locator(".finding", { hasText: "rule.deploys" }).waitFor();
  await page.keyboard.press("j");
  await page.locator(".detail").getByRole("heading", { name: "Answer" }).waitFor();
  await page.keyboard.type("/jk");
  await page.getByText("No decision matches.").waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "jk");
}));

test("Back returns to the same place in a list", () => visit(url, async (page) => {
  await page.getByRole("button", { name: "Show older sessions" }).click();
  const last = page.locator("tbody tr").nth(24).getByRole("link");
  await last.scrollIntoViewIfNeeded();
  const scroll = await page.evaluate(() => scrollY);
  await last.click();
  await page.locator(".detail h2").waitFor();
  await page.keyboard.press("k");
  await page.goBack();
  await last.waitFor();
  assert.ok(scroll > 300);
  assert.equal(await page.evaluate(() => scrollY), scroll);
  assert.ok(await last.evaluate((link) => link === document.activeElement));
}, { viewport: { width: 1280, height: 600 } }));

test("decisions are searched by command, and filtered by project, rule and effect", () => visit(url, async (page) => {
  const rows = page.locator("tbody tr");
  /** @type {(count: number, each: RegExp) => Promise<void>} */
  const lists = async (count, each) => {
    await page.waitForFunction((wanted) => document.querySelectorAll("main[aria-busy=false] tbody tr").length === wanted, count);
    for (const text of await rows.allInnerTexts()) assert.match(text, each);
  };
  await page.getByRole("searchbox").fill("PUSH --force");
  await lists(9, /git push --force/);
  await page.getByLabel("Project").selectOption(join(home, "storefront"));
  await lists(3, /git push --force[^]*storefront/);
  await page.getByRole("link", { name: "Clear" }).click();
  await page.locator("select[name=project]:not(.set)").waitFor();
  await page.getByLabel("Effect").selectOption("ask");
  await lists(1, /mcp__deploy__staging/);
  await page.goBack();
  await page.locator("select[name=effect]:not(.set)").waitFor();
  await page.getByLabel("Rule").focus();
  await page.getByLabel("Rule").selectOption("rule.no-force");
  await lists(9, /rule.no-force/);
  assert.equal(await page.locator("select:focus").getAttribute("name"), "rule");
  await page.getByLabel("Project").selectOption(join(home, "storefront"));
  await lists(3, /storefront/);
  await page.getByRole("link", { name: "Sessions" }).click();
  await lists(8, /storefront/);
}));

test("on a phone the findings, the focus and today's bar are in view", async () => {
  await visit(url, async (page) => assert.ok(await inView(page.getByText("1 asked"))), { viewport: phone });
  await visit(`${url}#session?session=${story}`, async (page) => {
    for (let press = 0; press < 3; press++) await page.keyboard.press("k");
    assert.ok(await inView(page.locator(".finding", { hasText: "rule.tested" })));
    assert.ok(await inView(page.locator(".timeline a:focus")));
  }, { viewport: phone });
  await visit(`${url}#denials?days=90`, async (page) => {
    const today = await page.evaluate(() => new Date().toLocaleDateString([], { month: "short", day: "numeric" }));
    assert.ok(await inView(page.locator(".chart text", { hasText: today })));
    assert.ok(await inView(page.locator(".chart rect").last()));
  }, { viewport: phone });
});

test("the released way to page through sessions lists each once", async () => {
  /** @type {(query: string) => Promise<{sessions: {session: string, firstTime: number}[], more: boolean}>} */
  const list = async (query) => (await fetch(`${url}api/sessions${query}`)).json();
  const first = await list("");
  const second = await list(`?before=${first.sessions[19].session}&started=${first.sessions[19].firstTime}`);
  assert.equal(new Set([...first.sessions, ...second.sessions].map(({ session }) => session)).size, 25);
  assert.deepEqual([first.more, second.sessions.length, second.more], [true, 5, false]);
});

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
  for (const [view, text] of [["", /Nothing is recorded/], ["decisions", /Nothing is recorded/], ["denials", /No call was denied/], ["receipts", /no receipt/], ["session?session=x", /not in the ledger/]]) {
    await visit(`${empty}#${view}`, async (page) => assert.match(await page.locator("main").innerText(), /** @type {RegExp} */ (text)));
  }
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`each view is accessible, and fits a phone, in ${colorScheme}`, async () => {
    for (const view of ["sessions", "decisions", "denials", "receipts", `session?session=${story}`]) {
      await visit(`${url}#${view}`, async (page) => {
        const name = `${view.split("?")[0]}-${colorScheme}`;
        if (view.includes("?")) {
          await page.locator(".timeline li.deny a").last().click();
          await page.locator(".finding", { hasText: "rule.tested" }).waitFor();
        }
        await photograph(page, name);
        await checkAccess(page);
        await page.setViewportSize(phone);
        await photograph(page, `${name}-phone`);
        await page.setViewportSize({ width: 360, height: 700 });
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, view);
        const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        const bySystem = await background();
        await page.locator("#theme").click();
        assert.equal((await background()) === bySystem, colorScheme === "light");
      }, { colorScheme, deviceScaleFactor: 1.5 });
    }
  });
}
