// This program was written against the first release, and want.txt is what it printed there. Neither may change.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/engine/agentspec"
	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/evidence/postgres"
	"github.com/skillgate-dev/skillgate/rego"
	"github.com/skillgate-dev/skillgate/schema"
)

// Functions keep their types, and types their methods.
var (
	open func(context.Context, engine.Options) (*engine.Engine, error) = engine.Open

	_ func(context.Context, string) (*evidence.Store, error)         = evidence.Open
	_ func(context.Context) (*evidence.Store, error)                 = evidence.OpenMemory
	_ func(context.Context, string, string) (*evidence.Store, error) = postgres.Open
	_ func(string) (agentspec.AgentSpec, error)                      = agentspec.ParsePlugin
	_ func(engine.Effect) bool                                       = engine.Effect.Stops
	_ func() fs.FS                                                   = rego.Files
	_ io.Closer                                                      = (*evidence.Store)(nil)
	_ interface {
		Decide(context.Context, engine.Event) engine.Decision
		io.Closer
	} = (*engine.Engine)(nil)
)

// What could be compared still can.
var _ map[struct {
	engine.Agent
	engine.Skill
	engine.JudgeReply
	engine.Change
	engine.Result
	engine.Finding
	engine.Suggestion
	engine.Effect
	engine.Kind
	engine.EventName
}]bool

// Fields keep their order.
var (
	_ = engine.JudgeReply{"text", "", false, "model", "stop", 1, 2}
	_ = engine.Decision{"id", engine.Allow, []engine.Finding{{"rule", engine.Warn, "reason", "fix", "", "", ""}}, "", []engine.Suggestion{{"name", "reason"}}}
	_ = agentspec.AgentSpec{"name", "", "", nil, nil, nil, "", "", "", "", "", 0, false, false}
)

const policy = `{"version": 1, "rules": [
	{"id": "skill", "when": {"command": ["kubectl apply"]}, "require": [{"skill": "deploy"}, {"atMost": 1}]},
	{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make check", "unchanged": ["*.go"]}]}]}`

const reviewer = "---\nname: reviewer\ntools: Read, Bash(git log:*)\nmaxTurns: 3\n---\nReview.\n"

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func save(path, content string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o600))
}

func main() {
	ctx, scratch := context.Background(), os.Args[1]
	project := filepath.Join(scratch, "project")
	save(filepath.Join(project, "main.go"), "package main")
	save(filepath.Join(project, ".claude/agents/reviewer.md"), reviewer)
	fmt.Printf("%+v\n", must(agentspec.LoadDir(filepath.Join(project, ".claude/agents"), nil)))

	store := must(evidence.Open(ctx, filepath.Join(scratch, "state")))
	layer := fstest.MapFS{"policy.json": {Data: []byte(policy)}}
	gate := must(open(ctx, engine.Options{nil, nil, layer, store, time.Now, false}))
	gate.Decide(ctx, engine.Event{Event: engine.SessionStart, Session: "s", Cwd: project, Skills: []engine.Skill{{"deploy", "Deploys.", ""}}})

	ok := true
	call := func(agent *engine.Agent, tool engine.Tool) {
		event := engine.Event{engine.ToolBefore, "s", project, agent, time.Time{}, nil, "", "", nil, nil, false, "c", &tool, nil}
		decision := gate.Decide(ctx, event)
		must(0, schema.Validate(schema.Decision, must(json.Marshal(decision))))
		var rules []string
		for _, finding := range decision.Findings {
			rules = append(rules, finding.Rule)
		}
		fmt.Println(strings.TrimSpace(tool.Name+" "+tool.Command), decision.Effect, rules, decision.ID != "")
		if decision.Effect.Stops() {
			return
		}
		for _, change := range tool.Changes {
			save(filepath.Join(project, change.Path), *change.Content)
		}
		event.Event, event.Result = engine.ToolAfter, &engine.Result{OK: &ok}
		gate.Decide(ctx, event)
	}
	shell := func(command string) engine.Tool {
		return engine.Tool{engine.KindShell, "Bash", command, "", false, "", false, nil, "", "", nil}
	}
	write := func(content string) engine.Tool {
		return engine.Tool{Kind: engine.KindWrite, Name: "Write", Changes: []engine.Change{{"main.go", &content, nil, nil, false, false}}}
	}
	for _, tool := range []engine.Tool{
		shell("kubectl apply"), {Kind: engine.KindSkill, Name: "Skill", Skill: "deploy"}, shell("kubectl apply"), shell("kubectl apply"),
		shell("git push"), shell("make check"), shell("git push"), write("package main"), shell("git push"), write("package other"), shell("git push"),
	} {
		call(nil, tool)
	}
	for _, tool := range []engine.Tool{shell("git log"), shell("ls"), write("")} {
		call(&engine.Agent{"r1", "reviewer"}, tool)
	}

	fmt.Printf("%T %s\n", engine.Event{}, must(json.Marshal(engine.Result{OK: &ok, Output: "out"})))
	fmt.Println(gate.Decide(ctx, engine.Event{}).Findings[0].Rule)
	fmt.Println(gate.Close(), store.Close())
	call(nil, shell("ls"))
}
