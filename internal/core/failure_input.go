package core

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// survey gives the input of the failure rules: the layers, and if the store answers soon, the session's switch and the waivers.
func (e *Engine) survey(ctx context.Context, request *Request, session string, failure input.Failure) (full input.Full, storeAnswers bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), failureGrace)
	defer cancel()
	asked := Request{Environment: request.Environment, Ungated: request.Ungated, DryRun: true}
	asked.Event = event.Event{Event: input.EventControl, Session: session, Cwd: request.Event.Cwd}
	d, err := e.readSwitches(ctx, &asked, failure)
	storeAnswers = err == nil
	if !storeAnswers {
		var scratch *Engine
		scratch, err = e.onScratchStore(ctx)
		if err == nil {
			defer scratch.release()
			d, err = scratch.readSwitches(ctx, &asked, failure)
		}
	}
	full = input.Full{Input: *sketch(request), Failure: &failure, Policies: map[string]*policy.Policy{}}
	if full.Tool != nil {
		full.Tool.Command = startOf(full.Tool.Command)
	}
	if err == nil {
		full.Root, full.Evidence.Session, full.Facts = d.in.Root, d.in.Evidence.Session, d.in.Facts
		_, err = watch(ctx, func() (any, error) { return nil, d.loadLayers(ctx) })
	}
	if err != nil {
		full.Root, full.Layers = cmp.Or(full.Root, full.Cwd), perhapsLocked(request.Environment)
		return full, storeAnswers
	}
	full.Layers = d.in.Layers
	full.Policies = d.inForce.Policies()
	return full, storeAnswers
}

// startOf cuts a command that may have failed for its size, where no word is cut in half.
func startOf(command string) string {
	const maxBytes = 64 << 10
	if len(command) <= maxBytes {
		return command
	}
	return command[:strings.LastIndexAny(command[:maxBytes], " \t\n;")+1] + "…"
}

func (e *Engine) readSwitches(ctx context.Context, request *Request, failure input.Failure) (*decision, error) {
	if e.store == nil {
		return nil, errors.New(failure.Cause)
	}
	ctx, cancel := context.WithTimeout(ctx, failureGrace/4)
	defer cancel()
	return watch(ctx, func() (*decision, error) {
		d := &decision{Engine: e, request: request, in: sketch(request)}
		if err := d.loadSession(ctx); err != nil {
			return nil, err
		}
		// A malformed event shows no project, so its waiver is for all.
		if failure.Rule == RuleEventInvalid {
			return d, d.addWaivers(ctx, "")
		}
		return d, d.addWaivers(ctx, d.in.Root)
	})
}

// addWaivers answers the need for the project's waivers with those that are kept for root.
func (d *decision) addWaivers(ctx context.Context, root string) error {
	const prefix = "waivers/"
	waivers, err := d.evidence.get(ctx, input.Place{Scope: input.ScopeShared, Doc: prefix + root})
	if len(waivers) > 0 {
		need := mustEncode(map[string]string{"kind": "evidence", "scope": string(input.ScopeShared), "doc": prefix + d.in.Root})
		d.in.Facts = []input.Fact{{Need: need, Value: mustEncode(waivers)}}
	}
	return err
}

// perhapsLocked stands for layers that could not be loaded in time. A slow machine must not lift a lock.
func perhapsLocked(environment Environment) []input.Layer {
	layers := []input.Layer{}
	for _, location := range environment.Locations("/") {
		if location.mayLock() && (location.Files != nil || paths.Exists(location.Path)) {
			layers = append(layers, input.Layer{Name: location.Name, State: input.LayerInvalid, Error: "it did not load in time", Locked: true})
		}
	}
	return layers
}
