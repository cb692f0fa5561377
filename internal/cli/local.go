package cli

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/serve/resident/server"
)

// localEngine decides in this process. It opens the store at the first event, and again for each while that fails,
// so that a store that cannot be opened gives decisions like any other failure. It is safe for concurrent use.
type localEngine struct {
	opened atomic.Pointer[openEngine]
}

type openEngine struct {
	*core.Engine
	// file is the store's as it was when opened; nil for a store that is no file.
	file os.FileInfo
}

func (l *localEngine) open(ctx context.Context, request core.Request) (*openEngine, error) {
	if opened := l.opened.Load(); opened != nil {
		return opened, nil
	}
	if request.IsHurried() {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, request.Patience())
		defer cancel()
	}
	// Callers do not wait for each other here: each has a deadline of its own.
	s, err := openStore(ctx, request.Environment.Variables)
	if err != nil {
		return nil, err
	}
	fresh := &openEngine{}
	fresh.file, _ = server.Identify(s.Location())
	fresh.Engine, err = newEngine(s)
	if err != nil || !l.opened.CompareAndSwap(nil, fresh) {
		_ = s.Close() // Nothing was written through it.
	}
	return l.opened.Load(), err
}

// Decide is core.Engine.Decide.
func (l *localEngine) Decide(ctx context.Context, request core.Request) *core.Outcome {
	engine, err := l.open(ctx, request)
	if err != nil {
		return core.Fail(ctx, request, input.Failure{Rule: core.RuleEngineError, Cause: err.Error()})
	}
	return engine.Decide(ctx, request)
}

// Refuse is core.Engine.Refuse.
func (l *localEngine) Refuse(ctx context.Context, request core.Request, cause error) *core.Outcome {
	engine, err := l.open(ctx, request)
	if err != nil {
		return core.Fail(ctx, request, core.Invalid(cause))
	}
	return engine.Refuse(ctx, request, cause)
}

// Outdated reports that the store's file was removed or replaced, so that no other process would see what is recorded.
func (l *localEngine) Outdated() bool {
	engine := l.opened.Load()
	if engine == nil || engine.file == nil {
		return false
	}
	current, err := os.Stat(engine.Store().Location())
	return err != nil || !os.SameFile(engine.file, current)
}

// Busy is core.Engine.Busy.
func (l *localEngine) Busy() bool {
	engine := l.opened.Load()
	return engine != nil && engine.Busy()
}

// close gives up on a store that work past its deadline still holds: every acknowledged decision is committed already.
func (l *localEngine) close() {
	engine := l.opened.Load()
	if engine == nil {
		return
	}
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		engine.Stop()
		_ = engine.Store().Close()
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
