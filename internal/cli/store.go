package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/evidence/postgres"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts/pluginlog"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// openStore opens the user's store, within half of a decision's deadline.
func openStore(ctx context.Context, variables settings.Variables) (*store.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, variables.Deadline()/2)
	defer cancel()
	url := strings.TrimSpace(variables["SKILLGATE_STORE"])
	if url == "" {
		return store.OpenSQLite(ctx, variables.StateDir())
	}
	if !strings.HasPrefix(url, "postgres") {
		// The value is not quoted: it may hold a password.
		return nil, errors.New("SKILLGATE_STORE is not a postgres:// URL; unset it to use SQLite in SKILLGATE_HOME")
	}
	machine, err := store.MachineName(variables.StateDir())
	if err != nil {
		return nil, err
	}
	opened, err := postgres.Open(ctx, url, machine)
	return (*store.Store)(opened), err
}

// newEngine also writes the files that users of the DeepSeek Harness plugin read.
func newEngine(s *store.Store) (*core.Engine, error) {
	return core.New(s, time.Now, pluginlog.Claims, pluginlog.Logs)
}
