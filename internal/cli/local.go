package cli

import (
	"context"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/input"
)

// localEngine decides in this process. It opens the store at the first event, and again for each while that fails,
// so that a store that cannot be opened gives decisions like any other failure.
type localEngine struct{ engine *core.Engine }

func (l *localEngine) open(ctx context.Context, request core.Request) error {
	if l.engine != nil {
		return nil
	}
	s, err := openStore(ctx, request.Environment.Variables)
	if err == nil {
		l.engine, err = core.New(s, time.Now)
	}
	return err
}

// Decide is core.Engine.Decide.
func (l *localEngine) Decide(ctx context.Context, request core.Request) *core.Outcome {
	if err := l.open(ctx, request); err != nil {
		return core.Fail(&request, input.Failure{Rule: core.RuleEngineError, Cause: err.Error()})
	}
	return l.engine.Decide(ctx, request)
}

// Refuse is core.Engine.Refuse.
func (l *localEngine) Refuse(ctx context.Context, request core.Request, cause error) *core.Outcome {
	if l.open(ctx, request) != nil {
		return core.Fail(&request, input.Failure{Rule: core.RuleEventInvalid, Cause: cause.Error()})
	}
	return l.engine.Refuse(ctx, request, cause)
}

// close gives up on a store that work past its deadline still holds: every acknowledged decision is committed already.
func (l *localEngine) close() {
	if l.engine == nil {
		return
	}
	closed := make(chan error, 1)
	go func() { closed <- l.engine.Store().Close() }()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
