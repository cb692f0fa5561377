import { decide, run } from "../shim/client.mjs";
import { describe } from "./messages.mjs";

/** @import { Agent, Call, Context, Job, Session } from "./host.d.ts" */
/** @typedef {Awaited<ReturnType<typeof decide>>} Decided */

/**
 * @typedef {object} State
 * @property {Session} session
 * @property {string} root The session of the main agent.
 * @property {Promise<unknown>} sent Settles when the events that the host does not wait for are decided.
 * @property {string[]} notes Text for the model's next step.
 * @property {Map<string, Call>} runningJobs The calls that started them.
 * @property {Map<string, Job>} endedJobs Those of this step that ended before their call returned.
 * @property {string} [catalog] The skills that the engine was last told of.
 * @property {boolean} [catalogComplete]
 * @property {number} [step]
 * @property {boolean} [hold]
 * @property {Decided} [answer] The verdict on this step's answer.
 */

/** Keeps the state of each session, and sends its events to the engine in order. */
export class Gate {
  /** @type {Map<string, State>} */
  states = new Map();
  /**
   * `/skill-gate on` and `off` hold for this process: they set the master switch of the hooks that it starts.
   * @type {{SKILLGATE?: string}}
   */
  switched = {};

  /** @param {Context} ctx */
  constructor(ctx) {
    this.ctx = ctx;
  }

  /** @param {Session} session A call that no agent made has none. */
  stateOf(session = { header: { id: "no-agent", version: 0 }, deriveMessages: () => [] }) {
    const { id, origin, parentSession = id } = session.header;
    let state = this.states.get(id);
    if (!state) {
      const root = origin === "subagent" ? (this.states.get(parentSession)?.root ?? parentSession) : id;
      state = { session, root, sent: Promise.resolve(), notes: [], runningJobs: new Map(), endedJobs: new Map() };
      this.states.set(id, state);
    }
    return state;
  }

  /** @param {State} state */
  options(state) {
    return { cwd: state.session.header.cwd ?? process.cwd(), env: { ...process.env, ...this.switched } };
  }

  /**
   * @param {State} state
   * @param {string} event
   * @param {object} fields
   */
  async ask(state, event, fields, guarded = false) {
    await state.sent;
    const options = this.options(state);
    const session = { ...state.session.header, cwd: options.cwd };
    const harness = { pid: process.pid, step: state.step, catalogComplete: state.catalogComplete };
    return decide("dsh", { event, session, root: state.root, harness, ...fields }, { ...options, guarded });
  }

  /**
   * Sends an event that the host does not wait for. The next one does.
   * @param {State} state
   * @param {string} event
   * @param {object} fields
   */
  tell(state, event, fields) {
    state.sent = this.ask(state, event, fields).then(({ text = "" }) => state.notes.push(text));
  }

  /**
   * @param {State} state
   * @param {string[]} args
   */
  async runCLI(state, args, input = "") {
    await state.sent;
    return run("cli", args, this.options(state), input);
  }

  /**
   * @param {State} state
   * @param {string} id
   * @param {Call} call
   */
  jobStarted(state, id, call) {
    state.runningJobs.set(id, call);
    const job = state.endedJobs.get(id);
    if (job) this.jobEnded(state.session.header.id, job);
  }

  /**
   * @param {string | undefined} owner
   * @param {Job} job
   */
  jobEnded(owner, job) {
    const state = this.states.get(owner ?? "");
    if (!state) return;
    const call = state.runningJobs.get(job.id);
    state.runningJobs.delete(job.id);
    if (call) this.tell(state, "jobs/done", { ...describe(call), job });
    else state.endedJobs.set(job.id, job);
  }

  /**
   * Gives undefined if the host cannot list its skills; the engine then scans their folders.
   * @param {Agent} agent
   */
  async catalog(agent) {
    const state = this.stateOf(agent.session);
    const snapshot = await this.ctx.get("skills")?.snapshot({ cwd: this.options(state).cwd, scope: agent }).catch(() => undefined);
    state.catalogComplete = snapshot?.complete;
    return snapshot?.skills
      .filter((skill) => skill.invocation.modelInvocable)
      .map((skill) => ({ name: skill.name, description: `${skill.description} ${skill.whenToUse ?? ""}`.trim(), dir: skill.resourceBase?.path }));
  }

  /**
   * Starts the session in the engine, and again whenever its skills have changed.
   * @param {Agent} agent
   */
  async tellCatalog(agent) {
    const state = this.stateOf(agent.session);
    const skills = await this.catalog(agent);
    const catalog = JSON.stringify(skills ?? null);
    if (catalog !== state.catalog) this.tell(state, "agent/session-start", { skills });
    state.catalog = catalog;
  }
}
