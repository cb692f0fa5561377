package facts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// Traits are what the decision loop and replay must know of a kind of fact.
type Traits struct {
	// Replayable says that a transcript's event and today's set-up are enough to answer it.
	// Any other kind would take the files of today for those of the time.
	Replayable bool
	// ReadsEvidence says that its value may change with the session's evidence, so a decision that is made again asks again.
	ReadsEvidence bool
	// OfCheckout says that evidence which rests on it belongs to the checkout, and outlives the session.
	OfCheckout bool
	// OnlyWords says that a policy's rule asks for it only to word a finding. Its value is a list.
	OnlyWords bool
	// MustBeKnown says that an error in place of its value fails the layer's Rego that asked, which would take it for "no".
	MustBeKnown bool
	// OnlyRecorded says that it goes into a record, and that no verdict depends on it.
	OnlyRecorded bool
	// MayBeLate says that it gets only a share of the decision's time, and is an error after that.
	// Every rule that asks for it must say what an error means.
	MayBeLate bool
	// ForReceipt says that a call's result is left unjudged rather than judged without it, so that the user can still settle the run.
	ForReceipt bool
}

// kind is all that skillgate knows of one kind of fact. Only name and provide are required.
type kind[Need, Value any] struct {
	name    string
	provide func(context.Context, *Source, Need) (Value, error)
	Traits
	// open lets a project's Rego ask for it. It gives the path that a need is about, which must lie in the project.
	open func(need json.RawMessage) (path string, err error)
	// about or lookedFor word a need for explain, and found its value. Without them, or with "", the JSON is shown.
	about     string
	lookedFor func(need Need, short func(path string) string) string
	found     func(Need, Value) string
}

// registered is a kind, with its types behind JSON.
type registered struct {
	Traits
	provide func(context.Context, *Source, json.RawMessage) (any, error)
	open    func(json.RawMessage) (string, error)
	words   func(fact input.Fact, short func(string) string) (lookedFor, found string)
}

var kinds = map[string]registered{}

func register[Need, Value any](k kind[Need, Value]) {
	kinds[k.name] = registered{k.Traits, k.answer, k.open, k.words}
}

func (k kind[Need, Value]) answer(ctx context.Context, s *Source, raw json.RawMessage) (any, error) {
	var need Need
	if err := json.Unmarshal(raw, &need); err != nil {
		return nil, fatal{fmt.Errorf("the need %s has the wrong form: %w", raw, err)}
	}
	return k.provide(ctx, s, need)
}

func (k kind[Need, Value]) words(fact input.Fact, short func(string) string) (lookedFor, found string) {
	var need Need
	var value Value
	if json.Unmarshal(fact.Need, &need) != nil {
		return "", ""
	}
	lookedFor = k.about
	var file fileNeed
	if json.Unmarshal(fact.Need, &file) == nil && file.Path != "" && k.about != "" {
		lookedFor += ", for " + short(file.Path)
	}
	if k.lookedFor != nil {
		lookedFor = k.lookedFor(need, short)
	}
	if k.found != nil && json.Unmarshal(fact.Value, &value) == nil {
		found = k.found(need, value)
	}
	return lookedFor, found
}

// kindOf gives the zero value for a need of no known kind.
func kindOf(need json.RawMessage) registered {
	k, _ := readHead(need)
	return k
}

// readHead also says whether a need is "brief": no verdict on this event depends on it, so it is not worth a long wait.
func readHead(need json.RawMessage) (k registered, isBrief bool) {
	var head struct {
		Kind  string
		Brief bool
	}
	_ = json.Unmarshal(need, &head) // A need of another form has no kind.
	return kinds[head.Kind], head.Brief
}

// TraitsOf gives those of a need's kind.
func TraitsOf(need json.RawMessage) Traits { return kindOf(need).Traits }

// Words says what a fact looked for and what it found. Paths in root are given relative to it.
func Words(fact input.Fact, root string) (lookedFor, found string) {
	if words := kindOf(fact.Need).words; words != nil {
		lookedFor, found = words(fact, func(path string) string {
			if rel, inside := paths.Rel(root, path); inside {
				return rel
			}
			return path
		})
	}
	plain := map[string]string{"[]": "none", "true": "yes", "false": "no"}
	switch {
	case fact.Error != "":
		found = "error: " + fact.Error
	case fact.Missing:
		found = "none"
	}
	return cmp.Or(lookedFor, string(fact.Need)), cmp.Or(found, plain[string(fact.Value)], string(fact.Value))
}

// ProjectPath gives the path that a need of a project's Rego is about, or says why a project may not ask it.
// It checks the need to the last key, since one that a provider cannot read fails the whole decision.
func ProjectPath(need json.RawMessage) (string, error) {
	if open := kindOf(need).open; open != nil {
		return open(need)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(name string) bool { return kinds[name].open == nil })
	return "", fmt.Errorf("is not of a kind that is open to a project's Rego: %s", strings.Join(names, ", "))
}

// openWith opens a kind by its need as the provider reads it. A key that the kind does not have is refused.
func openWith[Need any](pathOf func(Need) (string, error)) func(json.RawMessage) (string, error) {
	return func(raw json.RawMessage) (string, error) {
		var need Need
		var members map[string]json.RawMessage
		if err := cmp.Or(json.Unmarshal(raw, &need), json.Unmarshal(raw, &members)); err != nil {
			return "", fmt.Errorf("has the wrong form: %w", err)
		}
		delete(members, "kind")
		others, _ := json.Marshal(members) // They came from JSON.
		strict := json.NewDecoder(bytes.NewReader(others))
		strict.DisallowUnknownFields()
		if err := strict.Decode(new(Need)); err != nil {
			return "", fmt.Errorf("has the wrong form: %w", err)
		}
		return pathOf(need)
	}
}

// noPath is for a need about the event alone.
func noPath[Need any](Need) (string, error) { return "", nil }

// openByPath opens a kind whose needs have only a "path" and some other keys, all of them strings.
func openByPath(others ...string) func(json.RawMessage) (string, error) {
	return func(need json.RawMessage) (string, error) {
		fields, err := input.TextFields(need, append([]string{"kind", "path"}, others...)...)
		return fields["path"], err
	}
}
