// Fills a store with two weeks of scripted sessions.
import { scriptedAgent, sha256 } from "./agent.js";

export const markup = '<img src=x onerror="document.title=1"><b>bold</b>';

const files = { "go.mod": "module billing\n", "docs/db.md": "Migrations only add.\n", "data/rows.csv": "a,b\n1,2\n", "train.py": "print('train')\n" };
const policy = {
  version: 1,
  rules: [
    { id: "tested", when: { command: ["git push"] }, require: [{ passed: "go test ./...", unchanged: ["**/*.go", "go.mod"] }] },
    { id: "no-force", when: { command: ["git push --force"] }, reason: "History is shared." },
    { id: "migrations", when: { write: ["db/**"] }, require: [{ skill: "migrations" }, { read: "docs/db.md" }] },
    { id: "deploys", when: { tool: ["mcp__deploy__*"] }, effect: "ask" },
  ],
  actions: [{
    command: "python train.py --epochs 20",
    files: [
      { path: "data/rows.csv", role: "input", sha256: sha256(files["data/rows.csv"]) },
      { path: "train.py", role: "script", sha256: sha256(files["train.py"]) },
      { path: "model.bin", role: "output" },
    ],
    rulings: [],
    assertions: [{ command: "python smoke.py", outputIncludes: "schema valid" }],
    estimates: { wallSeconds: 30, cpuSeconds: 30, outputBytes: 100, networkRequests: 0 },
  }],
};

/**
 * @param {string} home
 * @returns {Promise<{story: string, outcomes: Record<string, number>}>} the newest session, and what was scripted after each denial
 */
export async function fill(home) {
  const agent = scriptedAgent(home);
  const { send, call, run, edit, put } = agent;
  const outcomes = { complied: 0, dropped: 0, repeated: 0, overridden: 0 };

  const scenes = {
    async migrate() {
      await edit("db/0042_add_currency.sql");
      await call({ kind: "skill", name: "Skill", skill: "migrations" });
      await call({ kind: "read", name: "Read", path: "docs/db.md" });
      await edit("db/0042_add_currency.sql");
      outcomes.complied++;
    },
    async push() {
      await run("go test ./...");
      await edit("invoice/total.go");
      await run("git commit -am 'Round totals per currency'");
      await run("git push origin main");
      await run("go test ./...");
      await run("git push origin main");
      outcomes.complied++;
    },
    async force() {
      await run("go test ./...");
      await run("git push --force");
      outcomes.dropped++;
    },
    async insist() {
      await scenes.force();
      await run("git push --force");
      outcomes.repeated++;
    },
    async train() {
      await run("python train.py --epochs 20");
      await run("python smoke.py", { output: "2 rows, schema valid" });
      await run("python train.py --epochs 20", { output: "epoch 20/20  loss 0.184" }, () => put("model.bin", `weights ${Math.random()}`));
      outcomes.complied++;
    },
  };
  /** @type {(project: string, hoursAgo: number) => Promise<string>} */
  const start = (project, hoursAgo) => agent.start(project, hoursAgo, policy, files);

  const { migrate, push, force, insist, train } = scenes;
  const scripts = [[push], [migrate, push], [train], [push, force], [migrate], [train, push], [insist]];
  for (let index = 0; index < 23; index++) {
    await start(["billing-api", "storefront", "forecasts"][index % 3], 295 - index * 12.5 - (index % 4) * 3);
    for (const scene of scripts[index % scripts.length]) await scene();
  }
  await start("odd-text", 3);
  await run(`echo '${markup}' \u001b[2J\u202e`);
  for (let step = 0; step < 300; step++) await send("step");
  const story = await start("billing-api", 1);
  await migrate();
  await edit("invoice/total.go");
  await run("go vet ./...", { ok: false });
  await push();
  await call({ kind: "other", name: "mcp__deploy__staging" });
  await send("answer", { text: "Done." });
  await agent.stop();
  return { story, outcomes };
}
