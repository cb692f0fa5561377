// Plays an agent's sessions through the real `skillgate decide`. The agent's commands are only text: none is executed.
import { execFileSync, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

export const program = process.env.SKILLGATE_PROGRAM ?? "skillgate";

/** @type {(text: string) => string} */
export const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** @param {string} home */
export function scriptedAgent(home) {
  const env = { HOME: home, PATH: process.env.PATH, SKILLGATE_DEADLINE_MS: "120000" };
  const child = spawn(program, ["decide"], { env, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  /** A session with no time of its own happens now. */
  let [session, cwd, time, calls] = ["", "", 0, 0];

  /** @type {(path: string, text: string) => void} */
  const put = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  /** @type {(event: string, fields?: object) => Promise<{id: string, effect: string}>} */
  const send = async (event, fields) => {
    time &&= time + 2000 + ((calls * 7919) % 11000);
    child.stdin.write(`${JSON.stringify({ event, session, cwd, time: new Date(time || Date.now()), ...fields })}\n`);
    return JSON.parse((await replies.next()).value ?? "");
  };
  /** @type {(tool: object, result?: object, during?: () => void) => Promise<string>} gives the address of the decision on the call */
  const call = async (tool, result, during) => {
    const { id, effect } = await send("tool.before", { call: `c${++calls}`, tool });
    if (effect !== "deny") {
      during?.();
      await send("tool.after", { call: `c${calls}`, tool, result: { ok: true, ...result } });
    }
    return `session?session=${session}&id=${id}`;
  };
  return {
    put, send, call,
    /** @type {(command: string, result?: object, during?: () => void) => Promise<string>} */
    run: (command, result, during) => call({ kind: "shell", name: "Bash", command }, result, during),
    /** @type {(path: string, content?: string) => Promise<string>} */
    edit: (path, content = "// edited") => call({ kind: "write", name: "Edit", changes: [{ path, content }] }, {}, () => put(path, `${content} ${calls}`)),
    /** @type {(project: string, hoursAgo: number, policy: object, files?: Record<string, string>) => Promise<string>} gives the session's id */
    async start(project, hoursAgo, policy, files) {
      [session, cwd, time] = [randomUUID(), join(home, project), hoursAgo && Date.now() - hoursAgo * 3600e3];
      for (const [path, text] of Object.entries({ ...files, ".skillgate/policy.json": JSON.stringify(policy, null, 1) })) put(path, text);
      await send("session.start", { skills: [{ name: "migrations", description: "How to change the schema." }] });
      await send("prompt", { text: "Carry on." });
      return session;
    },
    /** @type {(id: string, project: string) => void} */
    resume: (id, project) => void ([session, cwd, time] = [id, join(home, project), 0]),
    /** @type {(file: string, ...words: string[]) => string} runs a program of the user's in the project */
    user: (file, ...words) => execFileSync(file, words, { cwd, env, encoding: "utf8", stdio: "pipe" }),
    stop: () => (child.stdin.end(), once(child, "exit")),
  };
}
