// Agent-runtime is a small runtime with its own tools, profiles and fact. Only the model is scripted.
package main

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"log/slog"
	"os"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/engine/agentspec"
)

//go:embed agents policy
var files embed.FS

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// calendar says why a stage is frozen.
type calendar map[string]string

// freeze provides the fact that policy/freeze.rego asks for.
func (c calendar) freeze(_ context.Context, _ engine.Event, argument json.RawMessage) (any, error) {
	var asked struct{ Stage string }
	if err := json.Unmarshal(argument, &asked); err != nil {
		return nil, err
	}
	if c[asked.Stage] == "" {
		return nil, nil
	}
	return map[string]string{"reason": c[asked.Stage]}, nil
}

func openGate(ctx context.Context, freezes calendar) (*engine.Engine, error) {
	layer, err := fs.Sub(files, "policy")
	if err != nil {
		return nil, err
	}
	text, err := files.ReadFile("agents/reviewer.md")
	if err != nil {
		return nil, err
	}
	reviewer, err := agentspec.Parse(string(text))
	if err != nil {
		return nil, err
	}
	return engine.OpenWith(ctx, engine.Options{System: layer}, engine.Host{
		Profiles: map[string]agentspec.AgentSpec{reviewer.Name: reviewer},
		Facts:    map[string]func(context.Context, engine.Event, json.RawMessage) (any, error){"freeze": freezes.freeze},
		Logger:   slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
}

func run(ctx context.Context) error {
	freezes := calendar{"production": "the quarter closes today"}
	gate, err := openGate(ctx, freezes)
	if err != nil {
		return err
	}
	defer gate.Close()
	// The tools work in the sandbox. The engine sees only this folder, which stays empty.
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		return err
	}
	defer os.RemoveAll(project)
	s := &session{gate: gate, id: "demo", project: project, sandbox: sandbox{"app.conf": "port = 80", ".env": "TOKEN=1"}}

	reviewer := &engine.Agent{ID: "review-1", Type: "reviewer"}
	s.call(ctx, reviewer, readTool("app.conf"))
	s.call(ctx, reviewer, readTool(".env"))
	s.call(ctx, reviewer, writeTool("app.conf", "port = 1"))

	s.call(ctx, nil, execTool("make check"))
	frozen := s.call(ctx, nil, deployTool())
	explanation, err := gate.Explain(ctx, frozen.ID)
	if err != nil {
		return err
	}
	fmt.Println("  the fact was", explanation.Lookups[`the host's fact freeze of {"stage":"production"}`])

	delete(freezes, "production")
	fmt.Println("a deploy would now get:", gate.DryRun(ctx, s.before(nil, deployTool())).Effect)
	s.call(ctx, nil, writeTool("app.conf", "port = 8080"))
	s.call(ctx, nil, deployTool())
	s.call(ctx, nil, execTool("make check"))
	s.call(ctx, nil, deployTool())

	evidence, err := gate.Evidence(ctx, s.id)
	if err != nil {
		return err
	}
	fmt.Println("checks:", evidence.Checks)
	return nil
}
