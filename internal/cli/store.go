package cli

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/settings"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// openStore opens the user's store, within half of a decision's deadline.
func openStore(ctx context.Context, variables settings.Variables) (*store.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, variables.Deadline()/2)
	defer cancel()
	return store.OpenSQLite(ctx, variables.StateDir())
}
