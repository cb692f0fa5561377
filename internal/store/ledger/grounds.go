package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// originRows is how far back in a session the origin of evidence is looked for.
const originRows = 2000

// Ground is one piece of the evidence that a decision saw.
type Ground struct {
	input.Place
	Section string          `json:"section"`
	Key     string          `json:"key"`
	Value   json.RawMessage `json:"value"`
	// Origin is the decision that recorded it, if that is found.
	Origin *Line `json:"origin,omitempty"`

	clue input.Origin
}

// Grounds lists the evidence of a decision, and finds where each piece came from. origins are those of its facts, by position.
func Grounds(ctx context.Context, s *store.Store, r *Recorded, origins map[int]input.Origin) ([]*Ground, error) {
	grounds := []*Ground{}
	add := func(place input.Place, document input.Document, origin input.Origin) {
		for _, section := range slices.Sorted(maps.Keys(document)) {
			for _, key := range slices.Sorted(maps.Keys(document[section])) {
				grounds = append(grounds, &Ground{Place: place, Section: section, Key: key, Value: document[section][key], clue: origin})
			}
		}
	}
	for i, fact := range r.Input.Facts {
		var need struct {
			Kind string
			input.Place
		}
		var document input.Document
		if json.Unmarshal(fact.Need, &need) == nil && need.Kind == input.EvidenceKind && json.Unmarshal(fact.Value, &document) == nil {
			add(need.Place, document, origins[i])
		}
	}
	add(input.Place{Scope: input.ScopeCall}, r.Input.Evidence.Call, input.Origin{})
	add(input.Place{Scope: input.ScopeAgent}, r.Input.Evidence.Agent, input.Origin{})
	add(input.Place{Scope: input.ScopeSession}, r.Input.Evidence.Session, input.Origin{})

	var open []*Ground
	for _, ground := range grounds {
		if ground.Scope != input.ScopeShared {
			open = append(open, ground)
		} else if err := ground.findByTime(ctx, s, r.Row); err != nil {
			return nil, err
		}
	}
	return grounds, findInSession(ctx, s, r, open)
}

// findByTime is for what outlives sessions: a proof or a waiver holds the time of its decision.
func (g *Ground) findByTime(ctx context.Context, s *store.Store, user *store.Row) error {
	at := g.clue.Times[g.Section][g.Key]
	if at == 0 {
		return nil
	}
	rows, err := s.Newest(ctx, store.Filter{Project: user.Project, Since: at, Until: at + 1, Before: user.Position}, 1)
	if len(rows) > 0 {
		g.Origin = new(Brief(&rows[0]))
	}
	return err
}

func findInSession(ctx context.Context, s *store.Store, r *Recorded, open []*Ground) error {
	f := store.Filter{Session: r.Row.Session, Before: r.Row.Seq, After: max(0, r.Row.Seq-originRows)}
	for len(open) > 0 {
		page, err := s.Newest(ctx, f, store.PageRows)
		if len(page) == 0 {
			return err
		}
		for i := 0; i < len(page) && len(open) > 0; i++ {
			f.Before = page[i].Seq
			earlier, damage := Decode(&page[i])
			if damage != nil || earlier.Entry.Failure != nil {
				continue
			}
			open = slices.DeleteFunc(open, func(g *Ground) bool {
				if g.recordedBy(earlier, r) {
					g.Origin = new(Brief(earlier.Row))
				}
				return g.Origin != nil
			})
		}
	}
	return nil
}

// recordedBy is asked of each earlier row in turn, going back: the first that did not yet see a value is the one that wrote it.
func (g *Ground) recordedBy(earlier, user *Recorded) bool {
	switch {
	case g.Scope == input.ScopeCall:
		return earlier.Input.Event == event.ToolBefore && earlier.Input.Call == user.Input.Call
	case g.Scope == input.ScopeAgent && agentOf(earlier) != agentOf(user):
		return false
	case g.clue.Record != nil:
		return earlier.hasRecord(g.clue.Record)
	case g.Doc != "":
		return false
	case g.Scope == input.ScopeAgent:
		return !bytes.Equal(earlier.Input.Evidence.Agent[g.Section][g.Key], g.Value)
	}
	return !bytes.Equal(earlier.Input.Evidence.Session[g.Section][g.Key], g.Value)
}

// hasRecord reports whether one of the row's records has these fields.
func (r *Recorded) hasRecord(fields map[string]string) bool {
	return slices.ContainsFunc(r.Entry.Records, func(encoded json.RawMessage) bool {
		var record map[string]string
		_ = json.Unmarshal(encoded, &record) // Fields that are no text stay empty.
		maps.DeleteFunc(record, func(name, _ string) bool { return fields[name] == "" })
		return maps.Equal(record, fields)
	})
}
