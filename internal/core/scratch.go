package core

import (
	"maps"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Scratch holds the evidence of a replay, by session and name. Shared documents have no session.
type Scratch map[string]map[string]input.Document

// CopyFor gives a copy of what one session can see. A document never changes, so both may hold it.
func (s Scratch) CopyFor(session string) Scratch {
	return Scratch{"": maps.Clone(s[""]), session: maps.Clone(s[session])}
}

// HasWritten reports whether a shared document has been changed, even to nothing.
func (s Scratch) HasWritten(name string) bool { return s[""][name] != nil }

func (s Scratch) get(at store.Address) input.Document {
	if document := s[at.Session][at.Name]; document != nil {
		return document
	}
	return input.Document{}
}

// take does what a commit would.
func (s Scratch) take(d *documents) {
	for _, cleared := range d.cleared {
		maps.DeleteFunc(s[cleared.Session], func(name string, _ input.Document) bool { return strings.HasPrefix(name, cleared.Name) })
	}
	for at := range d.changed {
		if s[at.Session] == nil {
			s[at.Session] = map[string]input.Document{}
		}
		s[at.Session][at.Name] = d.loaded[at]
		if at.Session != "" && len(d.loaded[at]) == 0 {
			delete(s[at.Session], at.Name)
		}
	}
}
