package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/authoring"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const groupAuthor = "Writing a policy"

func (w *workspace) authoring(engine *core.Engine) authoring.Project {
	return authoring.Project{Engine: engine, Root: w.root, Home: w.home(), Variables: w.environment.Variables}
}

// withAuthoring uses the user's store for its hash cache alone, and so does without it in a read-only home.
func (w *workspace) withAuthoring(c *cli.Context, work func(authoring.Project) error) error {
	s, err := w.openToRead(c.Context, w.storeLock(c.Context))
	if err != nil {
		s, err = store.OpenMemory(c.Context)
		if err != nil {
			return err
		}
	}
	engine, err := core.New(s, time.Now)
	if err == nil {
		err = announcing(c, func(engine *core.Engine) error { return work(w.authoring(engine)) })(engine)
		engine.Stop()
	}
	return errors.Join(err, s.Close())
}

func (w *workspace) home() string {
	if home := w.environment.Variables.Home(); home != "" {
		return paths.Real(paths.Clean(home))
	}
	return ""
}

func (w *workspace) projectLayer() core.Location {
	locations := w.environment.Locations(w.root)
	return locations[len(locations)-1]
}

// shown gives a path relative to the working folder if it is inside, so that editors and CI can link it.
func (w *workspace) shown(path string) string {
	if rel, inside := paths.Rel(paths.Real(paths.Clean(w.cwd)), path); inside {
		return rel
	}
	return path
}

func (w *workspace) printProblems(out io.Writer, problems policy.Problems) {
	for _, problem := range problems {
		kind := "error"
		problem.File = w.shown(problem.File)
		if problem.Warning {
			kind = "warning"
		}
		fmt.Fprintf(out, "%s: %s\n", kind, terminal.Line(problem.String()))
	}
}

// takeLayerArgument lets `check PATH` stand for `check --policy PATH`.
func takeLayerArgument(c *cli.Context) (*workspace, error) {
	if c.NArg() > 1 || (c.NArg() == 1 && c.IsSet("policy")) {
		return nil, usageError(c, errors.New("name one policy file or folder"), false)
	}
	if err := c.Set("policy", cmp.Or(c.Args().First(), c.String("policy"))); err != nil {
		return nil, err
	}
	return newWorkspace(c)
}
