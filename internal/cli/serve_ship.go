package cli

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/fleet"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	// firstLook leaves the call that started the engine alone.
	firstLook = time.Second
	// contactEvery is how often a machine without new rows shows that it is there.
	contactEvery = 5 * time.Minute
	// After failures the pause doubles, this many times at most.
	mostDoublings = 3
	// lastShipment bounds the one that an engine makes as it leaves.
	lastShipment = 3 * time.Second
)

// shipper sends a serving engine's rows while a layer says so. It works beside the decisions, and none waits for it.
type shipper struct {
	// engine gives nil while there is none.
	engine      func(context.Context) *core.Engine
	environment core.Environment
	failures    int
}

// shipper does not wait for the first event if a store is there, since rows may be left from an earlier engine.
func (l *localEngine) shipper(environment core.Environment) *shipper {
	return &shipper{environment: environment, engine: func(ctx context.Context) *core.Engine {
		if l.opened.Load() == nil && !paths.Exists(filepath.Join(environment.Variables.StateDir(), store.FileName)) {
			return nil
		}
		opened, err := l.open(ctx, core.Request{Environment: environment})
		if err != nil || l.Outdated() {
			return nil
		}
		return opened.Engine
	}}
}

// forgetShellsDatabase drops variables such as PGPASSWORD and PGPORT. A resident engine has them from whichever shell
// started it, where they are meant for the user's own database, and they would win over the copy's passfile and port.
func forgetShellsDatabase() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name) // It fails only for a name that cannot be set.
		}
	}
}

// start returns at once. stop makes a last shipment.
func (s *shipper) start(ctx context.Context) (stop func()) {
	running, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for pause := firstLook; running.Err() == nil; {
			select {
			case <-running.Done():
			case <-time.After(pause):
				pause = s.look(running)
			}
		}
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastShipment)
		defer cancel()
		s.look(last)
	}()
	return func() {
		cancel()
		<-ended
	}
}

// look ships if that is due, and says when to look again. A failure is kept in the store, where `skillgate doctor` finds it.
func (s *shipper) look(ctx context.Context) time.Duration {
	engine := s.engine(ctx)
	if engine == nil || !engine.Store().IsLocal() {
		return policy.UsualShipPause
	}
	own := engine.OwnLayers(ctx, s.environment)
	section := own.ShipSection()
	if section == nil {
		return policy.UsualShipPause
	}
	engine.RecordWaiting(ctx, s.environment)
	if !isShipmentDue(ctx, engine) {
		return section.Pause()
	}
	if _, err := fleet.Ship(ctx, engine.Store(), section.To, own.Input.Layers); err == nil {
		s.failures = 0
		return section.Pause()
	}
	s.failures++
	// A fleet that lost the copy together must not come back together.
	longest := section.Pause() << min(s.failures, mostDoublings)
	return longest/2 + rand.N(longest/2)
}

func isShipmentDue(ctx context.Context, engine *core.Engine) bool {
	progress, err := ledger.ShippingOf(ctx, engine.Store())
	if err != nil || progress == nil || progress.Problem != "" || time.Since(progress.Contact).Abs() > contactEvery {
		return true
	}
	waiting, err := engine.Store().Backlog(ctx, progress.Cursor.Position)
	return err != nil || waiting.Rows > 0
}
