package scenarios

import (
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// BenchmarkPacks decides calls that reach the packs' rules and pass them.
func BenchmarkPacks(b *testing.B) {
	const policy = `{"version": 2, "use": ["git-safety", "honest-checks", "secrets", "system"]}`
	edit := func(path string) event.Tool {
		return event.Tool{Kind: event.KindWrite, Name: "Edit", Changes: []event.Change{{Path: path, Old: new("a"), New: new("b")}}}
	}
	shell := func(line string) event.Tool { return event.Tool{Kind: event.KindShell, Name: "Bash", Command: line} }
	for name, tool := range map[string]event.Tool{
		"status": shell("git status"), "switch": shell("git checkout -b topic"), "push": shell("git push"), "reset": shell("git reset --hard"),
		"commit": shell("git add -A && git commit -m words"), "edit": edit("src/a"), "edit of a test": edit("src/a.test.ts"),
	} {
		b.Run(name, func(b *testing.B) {
			r := newRepository(b, policy)
			r.write("src/a.test.ts", "it('a', f)\n")
			for b.Loop() {
				if decision := r.decide(event.Event{Event: event.ToolBefore, Tool: &tool}); decision.Effect != event.Allow {
					b.Fatal(textOf(decision))
				}
			}
		})
	}
}
