package evaluator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

const (
	// maxStateBytes limits what one layer keeps in each scope. Every ledger row of the session holds it.
	maxStateBytes    = 8 << 10
	maxCustomUpdates = 256
	// maxAmount keeps a sum exact, and finite.
	maxAmount = 1e15
)

func readUpdate(item json.RawMessage) (update input.Update, err error) {
	decoder := json.NewDecoder(bytes.NewReader(item))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&update) != nil || !slices.Contains([]input.Op{input.OpSet, input.OpAdd, input.OpDelete}, update.Op) {
		return update, errors.New("is not one that evidence.put, evidence.add or evidence.drop makes")
	}
	switch {
	case !slices.Contains([]input.Scope{input.ScopeSession, input.ScopeAgent, input.ScopeCall}, update.Scope):
		err = errors.New(`needs a scope of "session", "agent" or "call"`)
	case update.Doc != "" || update.Durable:
		err = errors.New(`has "doc" or "durable", which only the built-in rules may set`)
	case update.Section == "":
		err = errors.New("needs the name of a section")
	case update.Op != input.OpDelete && (update.Key == "" || update.Value == nil):
		err = errors.New("needs a key and a value")
	case update.Op == input.OpAdd && !isAmount(update.Value):
		err = fmt.Errorf("must add a number of at most %g", maxAmount)
	case !slices.Contains([]input.Condition{"", input.OnPass, input.OnDeny}, update.On):
		err = errors.New(`may only be "on" "pass" or "deny"`)
	}
	return update, err
}

func isAmount(value json.RawMessage) bool {
	var amount *float64
	return json.Unmarshal(value, &amount) == nil && amount != nil && math.Abs(*amount) <= maxAmount
}

// confineUpdates moves updates into the sections of their layer, and refuses those that would outgrow its room.
func confineUpdates(updates []input.Update, layer string, evidence input.Evidence) ([]input.Update, error) {
	if len(updates) == 0 {
		return nil, nil
	}
	if len(updates) > maxCustomUpdates {
		return nil, fmt.Errorf("it has more than %d updates", maxCustomUpdates)
	}
	for i := range updates {
		updates[i].Section = input.StateSection(layer, updates[i].Section)
	}
	input.SortUpdates(updates)
	for _, kept := range []struct {
		scope    input.Scope
		document input.Document
	}{{input.ScopeSession, evidence.Session}, {input.ScopeAgent, evidence.Agent}, {input.ScopeCall, evidence.Call}} {
		// The decision's effect is not known yet, so there must be room after either.
		for _, outcome := range []input.Condition{input.OnPass, input.OnDeny} {
			if err := checkRoom(kept.document.StateOf(layer), kept.scope, outcome, updates); err != nil {
				return nil, err
			}
		}
	}
	return updates, nil
}

func checkRoom(state input.Document, scope input.Scope, outcome input.Condition, updates []input.Update) (err error) {
	before := sizeOf(state)
	for _, update := range updates {
		// A note on a call is made whatever its condition.
		if update.Scope != scope || (update.On != "" && update.On != outcome && scope != input.ScopeCall) {
			continue
		}
		state, err = state.Updated(update)
		if err != nil {
			return err
		}
	}
	after := sizeOf(state)
	if after > max(before, maxStateBytes) {
		return fmt.Errorf("its updates would take its state for the %s to %d bytes, past the limit of %d; it must keep less, or drop old keys", scope, after, maxStateBytes)
	}
	return nil
}

func sizeOf(state input.Document) int {
	encoded, _ := json.Marshal(state) // Its values came from JSON.
	return len(encoded)
}
