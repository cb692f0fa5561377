package core

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// documents is one attempt's view of the evidence, and the changes that it will commit.
type documents struct {
	store                *store.Store
	session, agent, call string
	version              int64
	head                 store.Head
	loaded               map[store.Address]input.Document
	changed              map[store.Address]bool
	cleared              []store.Change
	// fetch reads a document that is not loaded yet.
	fetch func(context.Context, store.Address) (input.Document, error)
}

// newDocuments gives the view of an input's session, agent and call.
func newDocuments(s *store.Store, in *input.Input) *documents {
	d := &documents{store: s, session: in.Session, call: in.Call, loaded: map[store.Address]input.Document{}, changed: map[store.Address]bool{}}
	d.fetch = d.fromStore
	if in.Agent != nil {
		d.agent = in.Agent.ID
	}
	return d
}

func (d *documents) address(place input.Place) (store.Address, error) {
	switch place.Scope {
	case input.ScopeSession:
		return store.Address{Session: d.session, Name: "session/" + place.Doc}, nil
	case input.ScopeAgent:
		return store.Address{Session: d.session, Name: "agent/" + url.PathEscape(d.agent) + "/" + place.Doc}, nil
	case input.ScopeCall:
		return store.Address{Session: d.session, Name: "call/" + d.call}, nil
	case input.ScopeShared:
		return store.Address{Name: place.Doc}, nil
	}
	return store.Address{}, fmt.Errorf("%q is not a scope of evidence", place.Scope)
}

// preload reads documents of the session together with its version.
func (d *documents) preload(ctx context.Context, places ...input.Place) error {
	names := make([]string, len(places))
	for i, place := range places {
		at, err := d.address(place)
		if err != nil {
			return err
		}
		names[i] = at.Name
	}
	snapshot, err := d.store.Load(ctx, d.session, names...)
	d.version, d.head = snapshot.Version, snapshot.Head
	for _, name := range names {
		if at := (store.Address{Session: d.session, Name: name}); err == nil {
			d.loaded[at], err = d.decode(at, snapshot.Documents[name])
		}
	}
	return err
}

func (d *documents) fromStore(ctx context.Context, at store.Address) (input.Document, error) {
	body, err := d.store.Document(ctx, at)
	if err != nil {
		return nil, err
	}
	return d.decode(at, body)
}

func (d *documents) decode(at store.Address, body []byte) (input.Document, error) {
	document := input.Document{}
	if body != nil {
		if err := json.Unmarshal(body, &document); err != nil {
			return nil, fmt.Errorf("store %s: the evidence %q is damaged: %w", d.store.Location(), at.Name, err)
		}
	}
	return document, nil
}

// get gives a document, empty if there is none. Later updates do not change what it gave.
func (d *documents) get(ctx context.Context, place input.Place) (input.Document, error) {
	at, err := d.address(place)
	if d.loaded[at] == nil && err == nil {
		d.loaded[at], err = d.fetch(ctx, at)
	}
	return d.loaded[at], err
}

func (d *documents) apply(ctx context.Context, updates ...input.Update) error {
	input.SortUpdates(updates)
	for _, update := range updates {
		at, err := d.address(update.Place)
		if err != nil {
			return err
		}
		if update.Op == input.OpClear {
			d.clear(at)
			continue
		}
		before, err := d.get(ctx, update.Place)
		if err != nil {
			return err
		}
		after, err := before.Updated(update)
		if err != nil {
			return err
		}
		if len(before)+len(after) > 0 {
			d.loaded[at], d.changed[at] = after, true
		}
	}
	return nil
}

func (d *documents) clear(at store.Address) {
	d.cleared = append(d.cleared, store.Change{Address: at, Prefix: true})
	for other := range d.loaded {
		if other.Session == at.Session && strings.HasPrefix(other.Name, at.Name) {
			d.loaded[other] = input.Document{}
		}
	}
}

// changes lists what to commit, in one order for everyone, so that two commits cannot wait for each other's rows.
func (d *documents) changes() []store.Change {
	changes := slices.Clone(d.cleared)
	for _, at := range slices.SortedFunc(maps.Keys(d.changed), func(a, b store.Address) int {
		return cmp.Or(strings.Compare(a.Session, b.Session), strings.Compare(a.Name, b.Name))
	}) {
		change := store.Change{Address: at}
		if document := d.loaded[at]; len(document) > 0 {
			change.Body = mustEncode(document)
		}
		changes = append(changes, change)
	}
	return changes
}
