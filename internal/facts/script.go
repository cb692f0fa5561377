package facts

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/shell/checks"
)

func init() {
	register(kind[scriptNeed, []checks.Run]{
		name: "script", provide: readScript, Traits: Traits{Replayable: true},
		about: "the command that a script stands for",
	})
}

// scriptNeed asks for the one command that a script or a task stands for.
type scriptNeed struct{ Command, Dir string }

func readScript(_ context.Context, s *Source, need scriptNeed) ([]checks.Run, error) {
	return append([]checks.Run{}, shell.StandsFor(need.Command, s.resolve(need.Dir), s.Variables.Home())...), nil
}
