package core

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// ownSection is where the engine keeps its own notes in an evidence document.
const ownSection = "engine"

var (
	recordPlace  = input.Place{Scope: input.ScopeSession, Doc: "engine"}
	sessionPlace = input.Place{Scope: input.ScopeSession}
	agentPlace   = input.Place{Scope: input.ScopeAgent}
	callPlace    = input.Place{Scope: input.ScopeCall}
)

// sessionRecord is what stays with a session besides its evidence. The digests name blobs.
type sessionRecord struct {
	Root   string `json:"root"`
	Bundle string `json:"bundle"`
	// Catalog is set when the host gave one.
	Catalog string `json:"catalog,omitempty"`
	// Layers holds the last good version of each layer that the session has seen.
	Layers map[string]layerVersion `json:"layers"`
}

const recordKey = "record"

// readOwn decodes the engine's note in a document, if it has one.
func readOwn(document input.Document, into any) error {
	if encoded := document[ownSection][recordKey]; encoded != nil {
		return json.Unmarshal(encoded, into)
	}
	return nil
}

func setOwn(place input.Place, value any) input.Update {
	return input.Update{Op: input.OpSet, Place: place, Section: ownSection, Key: recordKey, Value: mustEncode(value)}
}

// FindRoot gives the project root for a session that starts in dir.
func FindRoot(dir string) string {
	dir = paths.Real(paths.Clean(dir))
	if root, found := paths.FindUp(dir, policy.FolderName); found {
		return root
	}
	return dir
}

func (d *decision) loadSession(ctx context.Context) error {
	d.evidence = newDocuments(d.store, d.in)
	if err := d.evidence.preload(ctx, recordPlace, sessionPlace, agentPlace, callPlace); err != nil {
		return err
	}
	d.session, d.blobs, d.deferredRecords = sessionRecord{Layers: map[string]layerVersion{}}, nil, nil
	record, _ := d.evidence.get(ctx, recordPlace) // It was preloaded.
	if err := readOwn(record, &d.session); err != nil {
		return err
	}
	if d.session.Root == "" {
		d.session.Root = FindRoot(cmp.Or(d.request.Environment.ProjectDir, d.in.Cwd))
	}
	if d.session.Bundle != d.bundle.Digest {
		d.session.Bundle = d.keepBlob("bundle", d.bundle.Encoded, d.bundle.Digest)
	}
	if skills := d.request.Event.Skills; skills != nil {
		encoded := mustEncode(skills)
		d.session.Catalog = d.keepBlob("catalog", encoded, store.Digest(encoded))
	}
	d.in.Root = d.session.Root
	call, err := d.pair(ctx)
	d.in.Evidence.Call = call
	d.in.Evidence.Session, _ = d.evidence.get(ctx, sessionPlace)
	d.in.Evidence.Agent, _ = d.evidence.get(ctx, agentPlace)
	d.noteSessionSwitch()
	return err
}

func (d *decision) keepBlob(kind string, content []byte, digest string) string {
	d.blobs = append(d.blobs, store.Blob{Kind: kind, Content: content, Digest: digest})
	return digest
}

// saveSession stores the session's record if it changed. A command of the user's does not start a session.
func (d *decision) saveSession(ctx context.Context) error {
	update := setOwn(recordPlace, d.session)
	record, err := d.evidence.get(ctx, recordPlace)
	if err != nil || d.in.Control != nil || string(record[ownSection][recordKey]) == string(update.Value) {
		return err
	}
	return d.evidence.apply(ctx, update)
}
