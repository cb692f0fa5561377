package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// patience is how long a person is kept waiting for the store: a small part of a decision's time.
func (w *workspace) patience() time.Duration {
	return max(time.Second, w.environment.Variables.Deadline()/12)
}

// storeLock fails if another program keeps the store locked.
func (w *workspace) storeLock(ctx context.Context) error {
	variables := w.environment.Variables
	if strings.TrimSpace(variables["SKILLGATE_STORE"]) != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, w.patience())
	defer cancel()
	return store.ProbeSQLite(ctx, variables.StateDir())
}

// openToRead opens the store so that nothing waits for the lock that storeLock has found, if it has found one.
func (w *workspace) openToRead(ctx context.Context, lock error) (*store.Store, error) {
	if lock == nil {
		return openStore(ctx, w.environment.Variables)
	}
	s, err := store.ReadSQLite(ctx, w.environment.Variables.StateDir())
	if err != nil {
		return nil, lock
	}
	// Most locks let readers in.
	ctx, cancel := context.WithTimeout(ctx, time.Second/4)
	defer cancel()
	if s.Ping(ctx) != nil {
		return nil, errors.Join(lock, s.Close())
	}
	return s, nil
}

// withReader is withEngine for a command that records nothing, and that may have to hash. lock is what storeLock gave.
func (w *workspace) withReader(c *cli.Context, lock error, work func(*core.Engine) error) error {
	s, err := w.openToRead(c.Context, lock)
	if err != nil {
		return err
	}
	return onStore(s, announcing(c, work))
}

// announcing adds to work that the files which keep it waiting are named on stderr.
func announcing(c *cli.Context, work func(*core.Engine) error) func(*core.Engine) error {
	return func(engine *core.Engine) error {
		stop, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			announce(c.App.ErrWriter, engine.Hasher(), stop)
		}()
		defer func() {
			close(stop)
			<-stopped
		}()
		return work(engine)
	}
}

// announce names each backlog once it has lasted for about a second.
func announce(out io.Writer, hasher *hashing.Hasher, stop <-chan struct{}) {
	const step, longSteps = time.Second / 4, 4
	steps := map[*hashing.Backlog]int{}
	for ticks := time.Tick(step); ; {
		select {
		case <-stop:
			return
		case <-ticks:
		}
		for _, backlog := range hasher.Awaited() {
			steps[backlog]++
			if steps[backlog] == longSteps {
				printf(out, "skillgate: %s\n", backlog.Notice())
			}
		}
	}
}
