// Each test plays a session of its own, and looks at what the page makes of it.
/** @import {Page} from "playwright-core" */
import assert from "node:assert/strict";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { program, scriptedAgent, sha256 } from "./agent.js";
import { checkAccess, inView, newHome, phone, photograph, serve, stops, visit } from "./browser.js";

const home = newHome();
const agent = scriptedAgent(home);
const { start, resume, send, call, run, edit, put, user } = agent;
stops.set("agent", agent.stop);
const url = await serve(home);

const tested = { id: "tested", when: { command: ["git push"] }, require: [{ passed: "go test ./..." }] };
const noForce = { id: "no-force", when: { command: ["git push --force"] }, reason: "History is shared." };
const policy = { version: 2, rules: [tested, noForce] };

/** @type {(page: Page) => Promise<string>} */
const panel = (page) => page.locator(".detail").innerText();
/** @type {(view: string, project: string) => string} */
const within = (view, project) => `${url}#${view}${view.includes("?") ? "&" : "?"}project=${encodeURIComponent(join(home, project))}`;
/** @type {(count: number) => Promise<void>} */
async function idle(count) {
  for (let step = 0; step < count; step++) await send("step");
}

test("the session that was active last comes first, while the page is open", async () => {
  const early = await start("early", 9, policy);
  await start("late", 2, policy);
  await visit(url, async (page) => {
    assert.match(await page.locator("tbody tr").first().innerText(), /^late/);
    await page.getByRole("link", { name: "early" }).focus();
    resume(early, "early");
    await run("git push");
    await page.locator("tbody tr:first-child", { hasText: /early.*1 denied/ }).waitFor();
    assert.equal(await page.locator(":focus").innerText(), "early");
  });
});

test("a timeline grows while it is open, and its address keeps the decision shown", async () => {
  const session = await start("live", 0, policy);
  const denied = await run("git push origin first");
  await visit(`${url}#session?session=${session}`, async (page) => {
    assert.equal(page.url(), `${url}#${denied}`);
    await run("git push origin second");
    await page.locator(".timeline a", { hasText: "origin second" }).waitFor();
    await page.getByText("2 denied").waitFor();
    assert.match(await panel(page), /origin first/);
    await page.reload();
    await page.locator(".detail pre", { hasText: "origin first" }).waitFor();
  });
});

test("a search and the denials catch up, unless the page is paused", async () => {
  await start("watched", 0, policy);
  await visit(within("decisions?q=push", "watched"), async (page) => {
    await page.getByText("No decision matches.").waitFor();
    await run("git push origin one");
    await page.getByRole("link", { name: "origin one" }).waitFor();
    await page.getByRole("button", { name: "Live" }).click();
    await run("git push origin two");
    await assert.rejects(page.waitForRequest(/api/, { timeout: 2000 }));
    await page.getByRole("button", { name: "Paused" }).click();
    await page.getByRole("link", { name: "origin two" }).waitFor();
    assert.equal(await page.locator("tbody tr").count(), 2);
    await page.getByRole("link", { name: "Denials" }).click();
    await page.getByText("2 denials").waitFor();
    await run("git push origin three");
    await page.getByText("3 denials").waitFor();
  });
});

test("the page says when skillgate ui has stopped", async () => {
  const own = await serve(newHome());
  await visit(own, async (page) => {
    await stops.get(own)?.();
    await page.getByText("skillgate ui has stopped").waitFor();
  });
});

test("a rule that was met counts as complied, although another stops the retry", async () => {
  await start("two-rules", 1, policy);
  await run("git push --force");
  await run("go test ./...");
  await run("git push --force");
  await visit(within("denials", "two-rules"), async (page) => {
    assert.match(await page.locator("tr", { hasText: "rule.tested" }).innerText(), /\s1\s+100%/);
    assert.equal(await page.locator("tr", { hasText: "rule.no-force" }).getByRole("img").getAttribute("aria-label"), "1 dropped, 1 repeated");
  });
});

test("a folder beside the project keeps its whole path", async () => {
  await start("srv/api", 1, policy, { "build/a": "", "../api-v2/build/a": "" });
  const beside = join(home, "srv/api-v2/build");
  const decision = await run(`cat build/a ${beside}/a`);
  await visit(`${url}#${decision}`, async (page) => {
    const paths = (await page.locator(".chip").allInnerTexts()).filter((text) => text.startsWith("real "));
    assert.deepEqual(paths.sort(), [`real ${beside}/a`, "real build/a"]);
    assert.doesNotMatch(await panel(page), /(?<!api)-v2/);
  });
  for (const words of [["log", "--limit", "2"], ["explain", decision.split("=").at(-1) ?? ""]]) assert.doesNotMatch(user(program, ...words), /(?<!api)-v2/);
});

test("a call let through with the gates off says so everywhere", async () => {
  const session = await start("unguarded", 0, policy);
  user(program, "run", "--", "true");
  user(program, "off", "--session", session);
  const decision = await run("git push --force");
  await visit(`${url}#${decision}`, async (page) => {
    assert.match(await page.locator(".timeline a[aria-current]").innerText(), /gates off/);
    assert.match(await panel(page), /The gates were off. The session's own switch/);
    await photograph(page, "gates-off");
  });
  await visit(within("sessions", "unguarded"), async (page) => assert.match(await page.locator("tbody tr").innerText(), /gates off/));
  await visit(within("decisions?effect=off", "unguarded"), async (page) => assert.match(await page.locator("tbody tr").innerText(), /git push --force\s+gates off/));
  assert.match(user(program, "log", "--session", session), /git push --force\n +The gates were off \(by session\)/);
});

test("a waiver shows its reason, and skillgate's own sessions are not listed", async () => {
  await start("waived", 0, policy);
  user(program, "waive", "tested", "--for", "1h", "--reason", "the test database is down");
  const decision = await run("git push");
  const terms = /until \w+ \d+, [\d, :]+: the test database is down/;
  await visit(`${url}#${decision}`, async (page) => {
    assert.match(await page.locator(".finding").innerText(), terms);
    await photograph(page, "waived");
    await checkAccess(page);
    await page.getByRole("link", { name: "Waived", exact: true }).click();
    await page.getByRole("heading", { name: "Switches and waivers" }).waitFor();
    assert.match(await page.locator(".finding").innerText(), terms);
  });
  await visit(within("decisions?effect=control", "waived"), async (page) => assert.match(await page.locator("tbody tr").innerText(), terms));
  await visit(within("decisions?effect=muted", "waived"), async (page) => assert.match(await page.locator("tbody tr").innerText(), /git push[^]*waived/));
  await visit(url, async (page) => assert.doesNotMatch(await page.locator("tbody").innerText(), /skillgate:/));
  assert.match(user(program, "log", "--limit", "3"), /waive rule.tested\n +until .*: the test database is down/);
});

test("a decision names its user, machine and version, and is found by them", async () => {
  await start("authored", 0, policy);
  const decision = await run("echo hello");
  const author = `${userInfo().username} on ${hostname()}`;
  await visit(`${url}#${decision}`, async (page) => assert.ok((await panel(page)).includes(`${author} · skillgate `)));
  await visit(within("sessions", "authored"), async (page) => assert.ok((await page.locator("tbody").innerText()).includes(author)));
  await visit(within(`decisions?q=${hostname()}`, "authored"), (page) => page.getByRole("link", { name: "echo hello" }).waitFor());
});

test("a pruning opens like any decision", async () => {
  await start("ancient", 24 * 300, policy);
  user(program, "audit", "prune", "--before", "80d");
  await visit(`${url}#session?session=skillgate:audit`, async (page) => assert.match(await panel(page), /Ledger pruned[^]*before \w+ \d+/));
});

test("a long command leaves the reason in view, and a new selection starts at the top", async () => {
  await start("long", 1, policy);
  const notes = Array.from({ length: 200 }, (_, line) => `Line ${line} of the notes.`).join("\n");
  await run(`echo 'Other notes. ${notes}' && git push`);
  const decision = await run(`echo '${notes}' && git push`);
  for (const viewport of [{ width: 1280, height: 500 }, phone]) {
    await visit(`${url}#${decision}`, async (page) => {
      assert.ok(await inView(page.locator(".finding")));
      await photograph(page, `long-${viewport.width}`);
      await page.getByRole("button", { name: "Show all" }).click();
      assert.ok(!(await inView(page.locator(".finding"))));
      await page.locator(".detail summary").last().scrollIntoViewIfNeeded();
      await page.keyboard.press("k");
      await page.locator(".detail pre", { hasText: "Other notes" }).waitFor();
      assert.equal(await page.locator(".detail").evaluate((pane) => pane.scrollTop), 0);
    }, { viewport });
  }
});

test("a decision far back is in its timeline, and a search goes on until it finds it", async () => {
  await start("deep", 20, policy);
  await run("go test ./...");
  await idle(320);
  const decision = await run("git push origin needle");
  await idle(2050);
  await run("echo the end");
  await visit(`${url}#decisions?q=needle`, async (page) => {
    await page.getByRole("link", { name: "origin needle" }).click();
    const chosen = page.locator(".timeline a[aria-current]");
    await chosen.getByText("origin needle").waitFor();
    assert.equal(page.url(), `${url}#${decision}`);
    assert.ok(await inView(chosen));
    await page.locator(".detail").getByRole("link", { name: "go test" }).click();
    await chosen.getByText("go test").waitFor();
    await page.getByRole("button", { name: "Show later decisions" }).click();
    await page.locator(".timeline a", { hasText: "origin needle" }).click();
    await chosen.getByText("origin needle").waitFor();
    await page.keyboard.press("j");
    await chosen.getByText("the end").waitFor();
  });
});

test("a push, a pack and a condition are put in words", async () => {
  const rules = [
    { ...tested, require: [{ passed: "go test ./...", unchanged: ["**/*.go"] }] },
    { id: "no-panic", when: { write: ["**/*.go"] }, if: { adds: "panic\\(" }, reason: "Return an error instead." },
  ];
  await start("payments", 0.5, { version: 2, use: ["git-safety"], rules }, { "pay.go": "package pay\n" });
  const commit = () => [user("git", "add", "-A"), user("git", "-c", "user.name=Me", "-c", "user.email=me@example.com", "commit", "-m", "Pay")];
  user("git", "init", "-b", "main");
  commit();
  const condition = await edit("refund.go", 'panic("no")');
  await run("go test ./...");
  await edit("pay.go");
  const pack = await run("git reset --hard");
  await run("git commit -am Pay", {}, commit);
  const push = await run("git push origin main");
  for (const [name, decision, words] of /** @type {const} */ ([
    ["condition", condition, /policy.json:\d+[^]*Return an error instead[^]*panic\\\(/],
    ["pack", pack, /git-safety pack[^]*work that the call would lose\s+.*pay.go/],
    ["push", push, /pay.go changed after[^]*a pass of go test .\/... on that content\s+none/],
  ])) {
    await visit(`${url}#${decision}`, async (page) => {
      await photograph(page, name);
      assert.match(await panel(page), words);
      assert.doesNotMatch(await panel(page), /[{}]/);
    });
  }
});

test("a pipeline's receipt names its step and sources, and a hash can be seen whole and copied", async () => {
  await start("study", 0, { version: 2 }, { "raw/a.txt": "ACGTNN\n", "trim.sh": "tr -d N < raw/a.txt > a.txt\n", "merge.sh": "cat a.txt > all.txt\n" });
  user(program, "pin", "sh trim.sh", "--id", "trim", "--input", "raw", "--script", "trim.sh", "--output", "a.txt");
  user(program, "pin", "sh merge.sh", "--id", "merge", "--from", "trim=a.txt", "--script", "merge.sh", "--output", "all.txt");
  user(program, "run", "--", "sh", "trim.sh");
  await visit(within("receipts", "study"), async (page) => {
    user(program, "run", "--", "sh", "merge.sh");
    const merge = page.locator("article", { hasText: "sh merge.sh" });
    assert.match(await merge.innerText(), /step\s+merge\s+input\s+a.txt · from trim[^]*output\s+all.txt · 5 bytes/);
    assert.match(await page.locator("article").last().innerText(), /raw · 1 file/);
    const hash = merge.locator("li", { hasText: "all.txt" }).getByRole("button");
    await hash.click();
    await page.locator("[data-note=Copied]").waitFor();
    await photograph(page, "pipeline");
    assert.deepEqual([await hash.innerText(), await page.evaluate(() => navigator.clipboard.readText())], [sha256("ACGT\n"), sha256("ACGT\n")]);
    await page.getByRole("searchbox").fill("all.txt");
    await page.locator("article", { hasText: "sh trim.sh" }).waitFor({ state: "detached" });
    await merge.waitFor();
  }, { permissions: ["clipboard-read", "clipboard-write"] });
});

test("no decision shows a raw time, a long fraction or a null", async () => {
  const estimates = { wallSeconds: 0.1, cpuSeconds: 0.1, outputBytes: 100, networkRequests: 0 };
  const action = { command: "sh fit.sh", files: [{ path: "out", role: "output" }], rulings: [], assertions: [], estimates };
  const session = await start("values", 1, { ...policy, actions: [action], budget: { wallSeconds: 1000 } });
  for (const text of ["a", "bb", "ccc"]) await run("sh fit.sh", {}, () => put("out", text));
  await call({ kind: "read", name: "Read", path: "out" });
  await send("answer", { text: "Done." });
  const { lines } = await (await fetch(`${url}api/timeline?session=${session}`)).json();
  await visit(`${url}#session?session=${session}`, async (page) => {
    let seen = "";
    for (const { id } of lines) {
      await page.goto(`${url}#session?session=${session}&id=${id}`);
      await page.locator(".detail").getByRole("button", { name: id }).waitFor();
      for (const folded of await page.getByText("Other facts").all()) await folded.click();
      seen += await panel(page);
    }
    assert.doesNotMatch(seen, /\d\.\d{4}|\b\d{10,}\b|\dT\d\d:|\b(null|undefined|NaN|true|false)\b|\[object/);
    assert.match(seen, /cpu 0.3 s/);
  });
});
