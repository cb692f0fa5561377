package evaluator

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/probe"
)

// route is a gate's own statement, in its data.json, of the inputs that can reach it.
type route struct {
	// Events are names such as "prompt" or "tool.before", or "tool.before/shell" for one kind of tool.
	Events []string `json:"events"`
	// Sections makes it a gate that runs once for each layer whose policy has one of these keys.
	Sections []string `json:"sections"`
	// Probes, if set, are those of which one must hold. Otherwise the gate would give nothing.
	// A bundle that routes in some other way, such as an older one in a ledger, is evaluated without.
	Probes []probe.Probe `json:"probes"`
	// Kinds adds the probes of the kinds of `when` and `require` that the layer's rules use.
	Kinds bool `json:"kinds"`
	// Expects are needs that the gate raises on nearly every input that reaches it, unless one of ExpectsUnless holds.
	Expects       []json.RawMessage `json:"expects"`
	ExpectsUnless []probe.Probe     `json:"expectsUnless"`

	gate string
	// notFor are the hosts for which main leaves the gate out.
	notFor             []string
	wanted, unexpected probe.Test
}

func probeCompiler(data any) probe.Compiler {
	return probe.Compiler{Input: reflect.TypeFor[input.Full](), Data: data}
}

func (b *Bundle) readRoutes(data any) error {
	var main struct{ Sessionless map[string][]string }
	_ = json.Unmarshal(b.Source[mainFolder+"data.json"], &main) // Without that table, as in an older bundle, no gate is left out here.
	for _, name := range slices.Sorted(maps.Keys(b.Source)) {
		if path.Base(name) != "data.json" || !strings.HasPrefix(name, gatesFolder) {
			continue
		}
		r, err := readRoute(b.Source[name], probeCompiler(data))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		r.gate = path.Base(path.Dir(name))
		for host, gates := range main.Sessionless {
			if !slices.Contains(gates, r.gate) {
				r.notFor = append(r.notFor, host)
			}
		}
		b.routes = append(b.routes, r)
	}
	return nil
}

func readRoute(table []byte, compiler probe.Compiler) (route, error) {
	var data struct{ Route route }
	err := json.Unmarshal(table, &data)
	if err != nil {
		return route{}, err
	}
	r := data.Route
	r.wanted, err = compiler.Compile(r.Probes)
	if err != nil {
		return route{}, err
	}
	r.unexpected, err = compiler.Compile(r.ExpectsUnless)
	return r, err
}

// routing finds the gates that one input reaches.
type routing struct {
	full    input.Full
	subject probe.Subject
	// specific is the event with its kind of tool.
	specific string
}

func newRouting(in *input.Input, layers Layers) *routing {
	r := &routing{full: input.Full{Input: *in, Policies: layers.Policies()}, specific: string(in.Event)}
	r.subject.Input = reflect.ValueOf(&r.full)
	if in.Tool != nil {
		r.specific += "/" + string(in.Tool.Kind)
	}
	return r
}

// enter makes it the input of one layer's gates.
func (r *routing) enter(state *input.Layer, layer *Layer) {
	r.full.Layer, r.full.Policy, r.subject.Layer = state, layer.Policy, state.Name
	r.full.Managed = r.full.ManagedBy(state.Name, layer.Policy)
}

// reach lists the gates to evaluate for a layer, or the built-in ones for nil, and the needs that they expect.
func (r *routing) reach(routes []route, layer *Layer) (gates []string, expected []json.RawMessage) {
	for i := range routes {
		gate := &routes[i]
		if !r.reaches(gate, layer) {
			continue
		}
		gates = append(gates, gate.gate)
		if !gate.unexpected(&r.subject) {
			expected = append(expected, gate.Expects...)
		}
	}
	return gates, expected
}

func (r *routing) reaches(gate *route, layer *Layer) bool {
	switch {
	case slices.Contains(gate.notFor, r.full.Host):
		return false
	case !slices.Contains(gate.Events, r.specific) && !slices.Contains(gate.Events, string(r.full.Event)):
		return false
	case layer == nil && len(gate.Sections) > 0, layer != nil && !slices.ContainsFunc(gate.Sections, layer.has):
		return false
	}
	return len(gate.Probes) == 0 || gate.wanted(&r.subject) || (gate.Kinds && layer != nil && layer.watches(&r.subject))
}
