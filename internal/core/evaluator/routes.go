package evaluator

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// route is a gate's own statement, in its data.json, of the events that can reach it.
type route struct {
	gate string
	// Events are names such as "prompt" or "tool.before", or "tool.before/shell" for one kind of tool.
	Events []string `json:"events"`
	// Sections makes it a gate that runs once for each layer whose policy has one of these keys.
	Sections []string `json:"sections"`
	// When, if set, names features of an input, as "writes" or "noted:help". Without any of them the gate would give nothing.
	When []string `json:"when"`
	// Expects are needs that the gate raises on nearly every input that reaches it.
	Expects []json.RawMessage `json:"expects"`
}

// gateTable is what routing reads of a data.json.
type gateTable struct {
	Route route
	Table json.RawMessage
}

func (b *Bundle) readRoutes() error {
	b.programs = map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(b.Source)) {
		if path.Base(name) != "data.json" {
			continue
		}
		var data gateTable
		if err := json.Unmarshal(b.Source[name], &data); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		owner := path.Base(path.Dir(name))
		var rows map[string]struct{ Programs []string }
		if json.Unmarshal(data.Table, &rows) == nil {
			for _, row := range rows {
				b.programs[owner] = append(b.programs[owner], row.Programs...)
			}
		}
		if data.Route.gate = owner; strings.HasPrefix(name, gatesFolder) {
			b.routes = append(b.routes, data.Route)
		}
	}
	return nil
}

// reachable lists the gates to evaluate for a layer, or the built-in ones when state is nil.
func (b *Bundle) reachable(in *input.Input, layers Layers, state *input.Layer) (gates []string) {
	s := &subject{Input: in, bundle: b, layers: layers}
	if state != nil {
		s.layerName, s.layer = state.Name, layers[state.Name]
	}
	specific := string(in.Event)
	if in.Tool != nil {
		specific += "/" + string(in.Tool.Kind)
	}
	// While the gates are off, each event that they would have seen is recorded as such.
	off := in.IsOff()
	for _, r := range b.routes {
		inScope := len(r.Sections) == 0
		if s.layer != nil {
			inScope = slices.ContainsFunc(r.Sections, s.layer.has)
		}
		if inScope && (slices.Contains(r.Events, specific) || slices.Contains(r.Events, string(in.Event))) &&
			(off || len(r.When) == 0 || slices.ContainsFunc(r.When, s.has)) {
			gates = append(gates, r.gate)
		}
	}
	return gates
}
