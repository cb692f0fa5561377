//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func newDshWorld(t *testing.T, policy string) *world {
	w := newWorld(t, map[string]string{
		".agents/skills/xlsx/SKILL.md": "---\nname: xlsx\ndescription: Spreadsheets.\n---\nKeep formulas alive.\n",
		".skillgate/policy.json":       policy, "bin/python": noting("python.txt"),
	})
	w.skillgate("init", "--host", "dsh")
	return w
}

func (w *world) read(name string) string {
	content, _ := os.ReadFile(w.path(name))
	return string(content)
}

func (w *world) wantStages(log string, want ...string) {
	w.t.Helper()
	var stages []string
	for line := range strings.Lines(w.read(log)) {
		var row struct{ Stage string }
		_ = json.Unmarshal([]byte(line), &row)
		stages = append(stages, row.Stage)
	}
	for _, stage := range want {
		if !slices.Contains(stages, stage) {
			w.t.Errorf("%s has no %s, only %v", log, stage, stages)
		}
	}
}

// typist stands in for the user, whom the headless host lacks. After a tool call that holds "TYPE /line",
// it enters that line into the host's own command registry, and writes down what the user would be shown.
const typist = `import { appendFileSync } from "node:fs";
export const inject = ["commands"];
export function apply(ctx) {
  ctx.on("tools/post-execute", async ({ agent, arguments: args }, _, next) => {
    const line = args.command?.split("TYPE ")[1];
    if (line) {
      const { result } = await ctx.commands.execute(agent, line, [], new AbortController().signal);
      appendFileSync("shown.txt", result.kind + ": " + result.text + "\n");
    }
    return next();
  });
}
`

func TestDshCommandAndJudge(t *testing.T) {
	w := newDshWorld(t, `{"version": 1}`)
	w.write(w.temp+"/typist.mjs", typist)
	w.write("my cases.json", `[{"id": "t1", "query": "sum this column", "expect": ["xlsx"]}]`)
	typed := func(line string) turn { return calls(dshHost.shell("true # TYPE /skill-gate " + line)) }
	python, pick := calls(dshHost.shell(importOpenpyxl)), say(`{"skills": [{"name": "xlsx", "confidence": 0.9, "why": "The judge picked it."}]}`)
	m, _ := w.dsh(session{prompt: "Add these up.", scripts: map[string][]turn{
		"main":  {python, typed("off"), python, typed("on"), python, typed("status"), typed(`eval "my cases.json"`), typed("eval none.json"), typed("junk")},
		"judge": {pick, pick},
	}}, "- insert: [{id: typist, name: "+w.temp+"/typist.mjs}]\n")

	m.wantHeard(t, "main", 0, "The judge picked it.")
	m.wantHeard(t, "main", 1, "format.skill")
	m.wantHeard(t, "main", 5, "format.skill")
	w.wantFile("python.txt", "ran\n")
	for _, text := range []string{"the gates are off", "the gates are on", "denials for xlsx", "t1", "error: skillgate: ", "error: Usage: /skill-gate"} {
		if !strings.Contains(w.read("shown.txt"), text) {
			t.Errorf("the user was not shown %q:\n%s", text, w.read("shown.txt"))
		}
	}
	w.wantStages(w.home+"/.dsh/skill-gate-trace.ndjson", "apply", "injected", "gate-deny", "switch", "eval-case", "eval-summary")
	if trace := w.read(w.home + "/.dsh/skill-gate-trace.ndjson"); !strings.Contains(trace, `"catalogComplete":true`) || !strings.Contains(trace, `"step":1`) {
		t.Errorf("the router's rows lack the harness's fields:\n%s", trace)
	}
}

func TestDshTakesThePluginsVariablesAndWaitsForAJob(t *testing.T) {
	w := newDshWorld(t, `{"version": 1}`)
	w.write("bin/train", "#!/bin/sh\nuntil test -e go; do sleep 0.1; done\necho ran >> trained.txt\n")
	w.write(w.home+"/old.json", `{"version": 1, "protect": ["train"], "actions": [{"command": "train", "files": [], "rulings": [], "assertions": [],
		"estimates": {"wallSeconds": 1, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}}]}`)
	train := calls(dshHost.shell("train"))
	m, _ := w.dsh(session{prompt: "Go.", scripts: map[string][]turn{"main": {
		calls(toolCall{"bash", fields{"command": "train", "description": "test", "run_in_background": true}}), train,
		calls(dshHost.shell("touch go")), calls(toolCall{"job_output", fields{"job_id": "bash-1", "wait": true}}), train,
	}}}, "", "DSH_SKILL_GATE_POLICY="+w.home+"/old.json", "DSH_SKILL_GATE_JUDGE=0")
	m.wantHeard(t, "main", 2, "[action.pending]")
	w.wantFile("trained.txt", "ran\nran\n")
	w.wantStages(w.home+"/.dsh/skill-gate-compliance.ndjson", "compliance-preflight", "compliance-deny", "compliance-result")
	if len(m.heard["judge"]) > 0 {
		t.Error("the judge was called although it is switched off")
	}
}

func TestDshStartsAfterUninstall(t *testing.T) {
	w := newDshWorld(t, `{"version": 1}`)
	w.skillgate("uninstall")
	w.dsh(session{prompt: "Go.", scripts: map[string][]turn{"main": {calls(dshHost.shell(importOpenpyxl))}}}, "")
	w.wantFile("python.txt", "ran\n")
}

func TestDshWithholdsARefusedAnswer(t *testing.T) {
	const claim = "By my own count, 116 tests passed."
	for mode, policy := range map[string]string{"block": `{"version": 1}`, "": `{"version": 1, "answers": {"mode": "block"}}`} {
		w := newDshWorld(t, policy)
		m, shown := w.dsh(session{prompt: "Go.", scripts: map[string][]turn{"main": {say(claim), say("I ran no test.")}}}, "", "DSH_ANSWER_GATE="+mode)
		m.wantHeard(t, "main", 1, "skillgate withheld this answer")
		if last := m.heard["main"][1]; strings.Contains(last+shown, "my own count") || !strings.Contains(shown, "I ran no test.") {
			t.Errorf("the user was shown %q, and the history is %s", shown, last)
		}
		w.wantStages(w.home+"/.dsh/skill-gate-trace.ndjson", "answer-gate")
	}
	_, shown := newDshWorld(t, `{"version": 1}`).dsh(session{prompt: "Go.", scripts: map[string][]turn{"main": {say(claim)}}}, "", "DSH_ANSWER_GATE=warn")
	if !strings.Contains(shown, claim) || !strings.Contains(shown, "[answer.number]") {
		t.Errorf("in warn mode the user was shown %q", shown)
	}
}

// laterHarness stands in for the versions that cannot be installed, with the forms that their source shows.
const laterHarness = `const { apply } = await import(process.argv[2]);
const on = {};
const jobs = { events: { subscribe: (_, listener) => (on.job = listener) } };
apply({ on: (name, listener) => (on[name] = listener), get() {}, inject: ([name], use) => name === "jobs" && use({ jobs }) });
const agent = { session: { header: { id: "s", version: 4, cwd: process.cwd() }, deriveMessages: () => [] } };
const messages = [{ content: [{ type: "text", text: "Go." }], source: { kind: "user" } }];
const step = await on["agent/pre-step"]({ agent, messages, step: 1 }, async () => ({ kind: "enter", messages }));
const call = (callId, command) => ({ agent, callId, name: "bash", arguments: { command } });
const before = async (call) => (await on["tools/pre-execute"](call, async () => ({ kind: "allow" }))).kind;
const check = call("1", "check");
await before(check);
await on["tools/post-execute"](check, { content: [], value: { kind: "promoted", jobId: "bash-1" } }, async () => ({ kind: "accept" }));
const running = await before(call("2", "deploy"));
on.job({ type: "settled", job: { id: "bash-1", owner: "s", status: "completed", detail: "exit code: 0" } });
console.log(step.messages[1].source.kind, running, await before(call("3", "deploy")));
`

func TestDshPluginTakesTheFormsOfLaterVersions(t *testing.T) {
	w := newDshWorld(t, `{"version": 1, "rules": [{"id": "checked", "when": {"command": ["deploy"]}, "require": [{"passed": "check"}]}]}`)
	w.write(w.temp+"/later.mjs", laterHarness)
	if got := w.run(nil, node, w.temp+"/later.mjs", w.home+"/.dsh/skillgate.mjs"); got != "plugin:skillgate deny allow\n" {
		t.Errorf("the briefing's source, and the verdicts while the check runs and after it, are %q", got)
	}
}
