package input

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var opOrder = []Op{OpClear, OpDelete, OpSet, OpAdd}

// SortUpdates puts updates into a fixed order of kinds, since Rego gives them as a set.
func SortUpdates(updates []Update) {
	slices.SortStableFunc(updates, func(a, b Update) int { return slices.Index(opOrder, a.Op) - slices.Index(opOrder, b.Op) })
}

// Updated gives a copy of the document with one update made.
func (d Document) Updated(update Update) (Document, error) {
	section := map[string]json.RawMessage{}
	maps.Copy(section, d[update.Section])
	switch {
	case update.Op == OpDelete && update.Section == "":
		return Document{}, nil
	case update.Op == OpDelete && update.Key == "":
		clear(section)
	case update.Op == OpDelete:
		delete(section, update.Key)
	case update.Op == OpSet:
		section[update.Key] = update.Value
	case update.Op == OpAdd:
		total, err := sum(section[update.Key], update.Value)
		if err != nil {
			return nil, err
		}
		section[update.Key] = total
	default:
		return nil, fmt.Errorf("%q is not a kind of update", update.Op)
	}
	document := Document{}
	maps.Copy(document, d)
	document[update.Section] = section
	if len(section) == 0 {
		delete(document, update.Section)
	}
	return document, nil
}

func sum(kept, added json.RawMessage) (json.RawMessage, error) {
	var total, amount float64
	_ = json.Unmarshal(kept, &total) // A count that is not there yet is 0.
	if err := json.Unmarshal(added, &amount); err != nil {
		return nil, fmt.Errorf("an update adds %s, which is no number", added)
	}
	return json.Marshal(total + amount)
}

// stateMark starts the name of each section that a layer's own Rego keeps.
const stateMark = "rego:"

// StateSection is the name under which a section of a layer's own Rego is stored.
func StateSection(layer, section string) string { return stateMark + layer + ":" + section }

// StateOf gives the sections of a layer's own Rego, by their stored names.
func (d Document) StateOf(layer string) Document {
	own := Document{}
	for name, section := range d {
		if strings.HasPrefix(name, StateSection(layer, "")) {
			own[name] = section
		}
	}
	return own
}

// HasState reports whether the Rego of any layer has kept something here.
func (e Evidence) HasState() bool {
	for _, document := range []Document{e.Session, e.Agent, e.Call} {
		for name := range document {
			if strings.HasPrefix(name, stateMark) {
				return true
			}
		}
	}
	return false
}

// SeenBy gives the evidence as a layer's own Rego sees it: with its sections under the names that it gave them, and no other layer's.
func (e Evidence) SeenBy(layer string) Evidence {
	return Evidence{Session: e.Session.seenBy(layer), Agent: e.Agent.seenBy(layer), Call: e.Call.seenBy(layer)}
}

func (d Document) seenBy(layer string) Document {
	seen := maps.Clone(d)
	maps.DeleteFunc(seen, func(name string, _ map[string]json.RawMessage) bool { return strings.HasPrefix(name, stateMark) })
	for name, section := range d.StateOf(layer) {
		seen[strings.TrimPrefix(name, StateSection(layer, ""))] = section
	}
	return seen
}
