// Package authoring checks and tests policy layers. Whatever a gate can judge, it asks that gate in a dry run.
package authoring

import (
	"context"
	"errors"
	"io/fs"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Project is where layers are tried out. Nothing is recorded in its engine's ledger.
type Project struct {
	Engine     *core.Engine
	Root, Home string
	Variables  settings.Variables
}

// compile gives nil for a layer that is not there, or that does not load.
func (p Project) compile(location core.Location) (*evaluator.Layer, policy.Problems) {
	bundle, err := evaluator.BuiltIn()
	source, readErr := location.Read()
	if err = errors.Join(err, readErr); err == nil && len(source) == 0 {
		return nil, nil
	}
	if err == nil {
		var layer *evaluator.Layer
		layer, err = bundle.Compile(source, location.Place, p.Home)
		if err == nil {
			return layer, layer.Warnings
		}
	}
	if problems, is := errors.AsType[policy.Problems](err); is {
		return nil, problems
	}
	return nil, policy.Problems{{File: location.Path, Message: err.Error()}}
}

// uncopied gives the same slice each time, so that a large policy is not compared anew for each of its actions.
type uncopied struct{ fstest.MapFS }

func (u uncopied) ReadFile(name string) ([]byte, error) {
	if file := u.MapFS[name]; file != nil {
		return file.Data, nil
	}
	return nil, fs.ErrNotExist
}

// dryRun decides on a command in a new session, under one policy.json and with the gates on.
func (p Project) dryRun(ctx context.Context, policyText []byte, dir, command string) (*core.Outcome, error) {
	return p.decide(ctx, policyText, event.Event{Event: event.ToolBefore, Cwd: dir, Tool: &event.Tool{Kind: event.KindShell, Command: command}}, true)
}

func (p Project) decide(ctx context.Context, policyText []byte, tried event.Event, isDry bool) (*core.Outcome, error) {
	tried.Session = core.OwnSession + "check"
	const hour = "3600000"
	layer := func(text []byte) fs.FS { return uncopied{fstest.MapFS{policy.FileName: {Data: text}}} }
	empty := layer([]byte(`{"version": 1}`))
	outcome := p.Engine.Decide(ctx, core.Request{
		Event: tried,
		Environment: core.Environment{
			Variables: settings.Variables{"HOME": p.Home, "SKILLGATE_DEADLINE_MS": hour}, ProjectDir: p.Root,
			Layers: map[string]fs.FS{policy.System: empty, policy.User: empty, policy.Project: layer(policyText)},
		},
		DryRun: isDry,
	})
	if outcome.Failure != nil {
		return nil, errors.New(outcome.Failure.Cause)
	}
	findings, err := FindingsWhenOn(ctx, outcome)
	outcome.Decision.Findings = findings
	return outcome, err
}

// FindingsWhenOn gives the findings that an outcome has, or would have if the gates were not off.
func FindingsWhenOn(ctx context.Context, outcome *core.Outcome) ([]event.Finding, error) {
	if outcome.Input.Settings.Off == "" {
		return outcome.Decision.Findings, nil
	}
	outcome.Input.Settings.Off = ""
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	out, err := bundle.Evaluate(ctx, outcome.Input, outcome.Layers)
	if err != nil {
		return nil, err
	}
	return out.Findings, nil
}

// RegoInput gives the input of an outcome as the Rego of its lowest layer saw it.
func RegoInput(outcome *core.Outcome) input.Full {
	full := gateInput(outcome)
	if full.Layer != nil {
		full.Evidence = full.Evidence.SeenBy(full.Layer.Name)
	}
	return full
}

// gateInput gives it as that layer's built-in gates saw it.
func gateInput(outcome *core.Outcome) input.Full {
	full := input.Full{Input: *outcome.Input, Gates: []string{}, Policies: map[string]*policy.Policy{}}
	for _, state := range full.Layers {
		if layer := outcome.Layers[state.Name]; layer != nil {
			full.Policies[state.Name], full.Layer, full.Policy = layer.Policy, &state, outcome.Input.WithPlaces(state.Name, layer.Policy)
			full.Managed = full.ManagedBy(state.Name, layer.Policy)
		}
	}
	return full
}
