package code_test

import (
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

var toolScripts = map[string]string{
	`const r = await tools.run({"cmd": "a", workdir: 'b', wait: 10, tty: false}); text(r.output)`:  `run{"cmd":"a","tty":false,"wait":10,"workdir":"b"}`,
	"const cmd = `a ${'b'}`, common = {dir: 'd'}\nawait tools.run({\n...common,\ncmd,\nx:\n'y'})":  `run{"cmd":"a b","dir":"d","x":"y"}`,
	`const [a, b] = await Promise.all([tools.run("a"), tools["mcp__db__query"]({sql: "b"})])`:      `run"a" mcp__db__query{"sql":"b"}`,
	`await Promise.all(["a", "b"].map(async cmd => text(await tools.run({cmd}))))`:                 `run{"cmd":"a"} run{"cmd":"b"}`,
	`const jobs = [["x", "a"], ["y", "b"]]; jobs.map(async ([name, c]) => { await tools.run(c) })`: `run"a" run"b"`,
	"for (const {c} of [{c: 'a'}, {c: 'b'}]) {\nconst r = await tools.run(c)\n}\ntools.run('c')":   `run"a" run"b" run"c"`,
	`for (const job of [{c: "a"}]) text(await tools.run(job.c))`:                                   `run"a"`,
	`async function sh(c, d = "e") { return tools.run(c + d) } await sh("a"); await sh("b", "c")`:  `run"ae" run"bc"`,
	`const sh = (c) => tools.run(c); await sh(["a", "b"].join(" && "))`:                            `run"a \u0026\u0026 b"`,
	"const patch = String.raw`a\nb`; tools.patch(patch)":                                           `patch"a\nb"`,
	`const r = await tools.run("a"); if (r.exit_code === 0) { await tools.run("b " + r.output) }`:  `run"a" ?run"b ${untold}"`,
	`load("all").map(c => tools.run(c)); tools.run("a").then(() => tools.run("b"))`:                `run"${untold}" run"a" run"b"`,
	`// tools.run("a")` + "\n" + `text('tools.run("b")'); const unused = () => tools.run("c")`:     ``,
}

func TestToolCalls(t *testing.T) {
	for source, want := range toolScripts {
		calls, isWhole := code.ToolCalls(source)
		var got []string
		for _, call := range calls {
			got = append(got, map[bool]string{true: "?"}[call.Perhaps]+call.Name+string(call.Argument))
		}
		if strings.Join(got, " ") != want || !isWhole {
			t.Errorf("%s\n got %s (%v)\nwant %s", source, got, isWhole, want)
		}
	}
}

func TestAnEndlessToolScriptIsCut(t *testing.T) {
	if _, isWhole := code.ToolCalls(`const f = () => { f(); f(); tools.run("a") }; f()`); isWhole {
		t.Error("it was followed to its end")
	}
}

func FuzzToolCalls(f *testing.F) {
	for source := range toolScripts {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		calls, _ := code.ToolCalls(source)
		for _, call := range calls {
			if len(call.Argument) == 0 {
				t.Errorf("%s has no argument", call.Name)
			}
		}
	})
}

func TestACutToolScriptHasNoMoreCallsThanItNames(t *testing.T) {
	for source := range toolScripts {
		for end := range len(source) {
			if calls, _ := code.ToolCalls(source[:end]); len(calls) > 0 && !strings.Contains(source[:end], "tools") {
				t.Errorf("%s: %v", source[:end], calls)
			}
		}
	}
}
