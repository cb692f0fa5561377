package cli

import (
	"fmt"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

// describeLayer is a layer's line in `status` and `doctor`.
func describeLayer(layer input.Layer) string {
	line := layer.Name + ", " + layer.State
	if layer.Locked {
		line += ", locked"
	}
	if layer.Revision != "" {
		line += ", revision " + layer.Revision
	}
	return line + " (" + layer.Path + ")"
}

// layerNotes tells what the layers in force do, or fail to do, that their states do not show.
func (w *workspace) layerNotes(outcome *core.Outcome) (notes []string) {
	for _, location := range w.environment.Locations(outcome.Input.Root) {
		layer := outcome.Layers[location.Name]
		if layer == nil {
			continue
		}
		for _, warning := range location.Unheeded(layer.Policy) {
			notes = append(notes, warning.Message+".")
		}
		if signed.IsUnverified(layer.Source) {
			notes = append(notes, "An older skillgate pulled the "+location.Name+" policy and kept no signature, so an edit would go unnoticed. The next pull adds it.")
		}
		if location.Name != policy.System {
			continue
		}
		if layer.Policy.Mode == "observe" {
			notes = append(notes, "The system policy only observes, and so do the built-in gates.")
		}
		if limit := layer.Policy.MaxWaiver; limit != nil {
			notes = append(notes, fmt.Sprintf("The system policy limits a waiver to %s.", time.Duration(*limit)*time.Millisecond))
		}
	}
	return notes
}
