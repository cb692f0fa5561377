// Embedder is built as a module of its own, to show that the public packages are enough.
package main

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/engine"
)

const policy = `{"version": 1, "rules": [{"id": "no-push", "when": {"command": ["git push"]}, "reason": "Not today."}]}`

func main() {
	ctx := context.Background()
	gate, err := engine.Open(ctx, engine.Options{Project: fstest.MapFS{"policy.json": {Data: []byte(policy)}}})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()
	for _, command := range []string{"git status", "git push"} {
		tool := &engine.Tool{Kind: engine.KindShell, Command: command}
		fmt.Println(gate.Decide(ctx, engine.Event{Event: engine.ToolBefore, Session: "s", Cwd: "/", Tool: tool}).Effect)
	}
}
