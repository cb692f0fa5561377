import { spawn } from "node:child_process";
import { existsSync } from "node:fs";

/** How to start a hook, and the command line. `skillgate init` fills this in. */
const commands = { hook: ["skillgate-hook"], cli: ["skillgate"] };

const TIMEOUT_MS = 30_000;

/**
 * @typedef {object} Verdict
 * @property {"allow" | "warn" | "ask" | "deny"} effect
 * @property {string} [text] All that the model should learn.
 * @property {string} [notice] The objections alone, for the user.
 * @property {boolean} [hold] Answers must be held back until they are judged.
 * @property {boolean} [withhold] This answer must not be shown.
 * @property {Record<string, string>} [shell] Variables for the shell of a call that holds a check, so that the witness sees it.
 */

/**
 * Starts skillgate. `ended` gives its output, or fails with its complaint.
 * @param {keyof typeof commands} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptionsWithoutStdio & {cwd: string}} options
 */
export function start(command, args, options) {
  const [program = "", ...words] = commands[command];
  const cwd = existsSync(options.cwd) ? options.cwd : undefined;
  const child = spawn(program, [...words, ...args], { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true, ...options, cwd });
  let output = "";
  let complaint = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (complaint += text));
  child.stdin.on("error", () => {}); // An early exit is reported by its status.
  /** @type {Promise<string>} */
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("exit", (_, signal) => signal && reject(new Error(`${program} was stopped by ${signal}`)));
    child.on("close", (status) => (status === 0 ? resolve(output) : reject(new Error(complaint.trim() || `${program} exited with ${status}`))));
  });
  return { child, ended };
}

/**
 * Runs skillgate on one input.
 * @param {Parameters<typeof start>[0]} command
 * @param {string[]} args
 * @param {Parameters<typeof start>[2]} options
 */
export async function run(command, args, options, input = "") {
  const { child, ended } = start(command, args, options);
  child.stdin.end(input);
  return ended;
}

/**
 * Asks the engine. If it gives no answer, a guarded call is denied and anything else goes on with a warning.
 * @param {string} host
 * @param {object} payload
 * @param {Parameters<typeof start>[2] & {guarded?: boolean}} options
 * @returns {Promise<Verdict>}
 */
export async function decide(host, payload, { guarded, ...options }) {
  try {
    const output = await run("hook", [host], options, JSON.stringify({ ...payload, setsShell: true }));
    /** @type {Verdict} */
    const verdict = output === "" ? { effect: "allow" } : JSON.parse(output);
    if (!["allow", "warn", "ask", "deny"].includes(verdict.effect)) throw new Error("its reply has no effect");
    return verdict;
  } catch (error) {
    const text =
      `skillgate [engine.error]: skillgate cannot be reached (${causeOf(error)}). ` +
      `Ask the user to install it again and run \`skillgate doctor\`, or to take the skillgate plugin out of ${host}.`;
    return guarded ? { effect: "deny", text } : { effect: "warn", text };
  }
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}
