// Embedding shows a Go host that asks skillgate before each tool call, and reports each result.
package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strconv"

	"github.com/skillgate-dev/skillgate/engine"
)

//go:embed policy
var files embed.FS

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	layer, err := fs.Sub(files, "policy")
	if err != nil {
		return err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	gate, err := engine.Open(ctx, engine.Options{Project: layer})
	if err != nil {
		return err
	}
	defer gate.Close()

	deploy := engine.Tool{Kind: engine.KindShell, Name: "shell", Command: "kubectl apply -f app.yaml"}
	loadSkill := engine.Tool{Kind: engine.KindSkill, Name: "skill", Skill: "deploy"}
	for i, tool := range []engine.Tool{deploy, loadSkill, deploy} {
		call := engine.Event{Event: engine.ToolBefore, Session: "demo", Cwd: cwd, Call: strconv.Itoa(i), Tool: &tool}
		decision := gate.Decide(ctx, call)
		fmt.Printf("%s: %s%s\n", decision.Effect, tool.Command, tool.Skill)
		for _, finding := range decision.Findings {
			fmt.Printf("  %s %s\n", finding.Reason, finding.Fix)
		}
		if decision.Effect.Stops() {
			continue
		}
		// A real host runs the tool here. Only a reported result is evidence.
		call.Event, call.Result = engine.ToolAfter, &engine.Result{OK: new(true)}
		gate.Decide(ctx, call)
	}
	return nil
}
