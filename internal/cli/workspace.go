package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// workspace is where a command runs.
type workspace struct {
	cwd, root   string
	environment core.Environment
}

// newWorkspace reads the folder, the variables, and the command's --policy flag if it has one.
func newWorkspace(c *cli.Context) (*workspace, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	w := &workspace{cwd: cwd, root: core.FindRoot(cwd), environment: core.Environment{Variables: settings.FromProcess()}}
	w.environment.Policy, err = policyPath(c)
	return w, err
}

func policyPath(c *cli.Context) (string, error) {
	if path := c.String("policy"); path != "" {
		return filepath.Abs(path)
	}
	return "", nil
}

// withEngine runs work with an engine on the user's store.
func (w *workspace) withEngine(ctx context.Context, work func(*core.Engine) error) error {
	s, err := openStore(ctx, w.environment.Variables)
	if err != nil {
		return err
	}
	return onStore(s, work)
}

// onStore closes the store when work is done.
func onStore(s *store.Store, work func(*core.Engine) error) error {
	engine, err := newEngine(s)
	if err == nil {
		err = work(engine)
		engine.Stop()
	}
	return errors.Join(err, s.Close())
}
