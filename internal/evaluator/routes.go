package evaluator

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/input"
)

// route is a gate's own statement, in its data.json, of the events that can reach it.
type route struct {
	gate string
	// Events are names such as "prompt" or "tool.before", or "tool.before/shell" for one kind of tool.
	Events []string `json:"events"`
	// Sections makes it a gate that runs once for each layer whose policy has one of these keys.
	Sections []string `json:"sections"`
}

func (b *Bundle) readRoutes() error {
	for _, name := range slices.Sorted(maps.Keys(b.Source)) {
		if !strings.HasPrefix(name, gatesFolder) || path.Base(name) != "data.json" {
			continue
		}
		var table struct{ Route route }
		if err := json.Unmarshal(b.Source[name], &table); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		table.Route.gate = path.Base(path.Dir(name))
		b.routes = append(b.routes, table.Route)
	}
	return nil
}

// reachable lists the gates to evaluate for a layer, or the built-in ones when layer is nil.
func (b *Bundle) reachable(in *input.Input, layer *Layer) (gates []string) {
	specific := string(in.Event)
	if in.Tool != nil {
		specific += "/" + string(in.Tool.Kind)
	}
	for _, r := range b.routes {
		inScope := len(r.Sections) == 0
		if layer != nil {
			inScope = slices.ContainsFunc(r.Sections, layer.has)
		}
		if inScope && (slices.Contains(r.Events, specific) || slices.Contains(r.Events, string(in.Event))) {
			gates = append(gates, r.gate)
		}
	}
	return gates
}
