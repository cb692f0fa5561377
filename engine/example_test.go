package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/engine/agentspec"
)

// A push is denied until the check has passed.
func Example() {
	ctx := context.Background()
	layer := fstest.MapFS{"policy.json": {Data: []byte(`{"version": 1, "rules": [
		{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make check"}]}]}`)}}
	gate, err := engine.Open(ctx, engine.Options{System: layer})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	for _, command := range []string{"git push", "make check", "git push"} {
		event := engine.Event{Event: engine.ToolBefore, Session: "s1", Cwd: os.TempDir(), Tool: &engine.Tool{Kind: engine.KindShell, Command: command}}
		decision := gate.Decide(ctx, event)
		fmt.Println(decision.Effect, command)
		if decision.Effect.Stops() {
			fmt.Println(decision.Findings[0].Fix)
			continue
		}
		// The tool runs here.
		event.Event = engine.ToolAfter
		event.Result = &engine.Result{OK: new(true)}
		gate.Decide(ctx, event)
	}
	// Output:
	// deny git push
	// Run `make check`, then send this command again.
	// allow make check
	// allow git push
}

func ExampleOpenWith_profiles() {
	ctx := context.Background()
	profiles := map[string]agentspec.AgentSpec{"reviewer": {Tools: []string{"Read"}, DisallowedTools: []string{"Read(.env)"}}}
	gate, err := engine.OpenWith(ctx, engine.Options{}, engine.Host{Profiles: profiles})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	for _, path := range []string{"main.go", ".env"} {
		decision := gate.Decide(ctx, engine.Event{
			Event: engine.ToolBefore, Session: "s1", Cwd: os.TempDir(), Agent: &engine.Agent{ID: "a1", Type: "reviewer"},
			Tool: &engine.Tool{Kind: engine.KindRead, Name: "fs_read", Path: path},
		})
		fmt.Println(decision.Effect, path)
	}
	// Output:
	// allow main.go
	// deny .env
}

func ExampleOpenWith_facts() {
	ctx := context.Background()
	layer := fstest.MapFS{"incident.rego": {Data: []byte(`package skillgate.rules.incident

import data.skillgate.lib.facts

need := facts.host("incident", "payments")

needs contains need if input.tool.name == "deploy"

findings contains {"rule": "ops.incident", "reason": facts.value(need)}
`)}}
	incident := func(_ context.Context, _ engine.Event, service json.RawMessage) (any, error) {
		return fmt.Sprintf("There is an incident in %s.", service), nil
	}
	host := engine.Host{Facts: map[string]func(context.Context, engine.Event, json.RawMessage) (any, error){"incident": incident}}
	gate, err := engine.OpenWith(ctx, engine.Options{System: layer}, host)
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	decision := gate.Decide(ctx, engine.Event{Event: engine.ToolBefore, Session: "s1", Cwd: os.TempDir(), Tool: &engine.Tool{Kind: engine.KindOther, Name: "deploy"}})
	fmt.Println(decision.Effect, decision.Findings[0].Reason)
	// Output: deny There is an incident in "payments".
}

func ExampleEngine_DryRun() {
	ctx := context.Background()
	layer := fstest.MapFS{"policy.json": {Data: []byte(`{"version": 1, "rules": [
		{"id": "once", "when": {"tool": ["deploy"]}, "require": [{"atMost": 1}]}]}`)}}
	gate, err := engine.Open(ctx, engine.Options{System: layer})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	event := engine.Event{Event: engine.ToolBefore, Session: "s1", Cwd: os.TempDir(), Tool: &engine.Tool{Kind: engine.KindOther, Name: "deploy"}}
	fmt.Println(gate.DryRun(ctx, event).Effect)
	fmt.Println(gate.Decide(ctx, event).Effect)
	fmt.Println(gate.DryRun(ctx, event).Effect)
	// Output:
	// allow
	// allow
	// deny
}

func ExampleEngine_Explain() {
	ctx := context.Background()
	layer := fstest.MapFS{"policy.json": {Data: []byte(`{"version": 1, "rules": [{"id": "no-push", "when": {"command": ["git push"]}}]}`)}}
	gate, err := engine.Open(ctx, engine.Options{System: layer})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	tool := &engine.Tool{Kind: engine.KindShell, Command: "git status && sudo git push"}
	decision := gate.Decide(ctx, engine.Event{Event: engine.ToolBefore, Session: "s1", Cwd: os.TempDir(), Tool: tool})
	explanation, err := gate.Explain(ctx, decision.ID)
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%s %q\n", explanation.Decision.Findings[0].Rule, explanation.Understood)
	// Output: rule.no-push ["runs git status" "runs git push"]
}

func ExampleEngine_Evidence() {
	ctx := context.Background()
	gate, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	gate.Decide(ctx, engine.Event{Event: engine.Prompt, Session: "s1", Cwd: os.TempDir(), Text: "/deploy now", Loaded: []string{"deploy"}})
	evidence, err := gate.Evidence(ctx, "s1")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(evidence.Skills)
	// Output: [deploy]
}
