package core

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// callRecord is the engine's note on a call whose result some gate waits for.
type callRecord struct {
	Kind   event.Kind `json:"kind"`
	Digest string     `json:"digest"`
	// IsMCP says that the call was sent as one of the kind other.
	IsMCP bool `json:"mcp,omitempty"`
	// Deferred are the updates of an ask. They count once a result shows that the user let the call through.
	Deferred []input.Update `json:"deferred,omitempty"`
}

// pair gives what the gates noted at the tool.before of a result; nothing if the result is not that call's.
func (d *decision) pair(ctx context.Context) (input.Document, error) {
	notes, err := d.evidence.get(ctx, callPlace)
	var record callRecord
	if err == nil {
		err = readOwn(notes, &record)
	}
	tool := d.in.Tool
	if d.in.Event == event.ToolAfter && record.IsMCP && tool.Kind == event.KindOther {
		takeKind(d.in, record.Kind)
	}
	if err != nil || d.in.Event != event.ToolAfter || record.Kind != tool.Kind {
		return input.Document{}, err
	}
	// Another hook has changed the call. Its status is that of something which no gate has judged.
	if tool.Digest != "" && tool.Digest != record.Digest {
		d.in.Result.Rewritten = true
		d.in.Result.OK = nil
	}
	tool.Digest = record.Digest
	updates, records := splitRecords(record.Deferred)
	d.deferredRecords = records
	record.Deferred = nil
	if tool.Background {
		updates = append(updates, setOwn(callPlace, record))
	} else {
		updates = append(updates, input.Update{Op: input.OpDelete, Place: callPlace})
	}
	notes = maps.Clone(notes)
	delete(notes, ownSection)
	return notes, d.evidence.apply(ctx, updates...)
}

// settle picks the updates whose condition the decision's effect meets, and opens the call's document.
func (d *decision) settle(effect event.Effect, updates []input.Update) (due []input.Update) {
	isBefore := d.in.Event == event.ToolBefore
	var deferred []input.Update
	awaited := false
	for _, update := range updates {
		switch {
		case update.Scope == input.ScopeCall:
			if (isBefore && effect != event.Deny) || (len(d.in.Evidence.Call) > 0 && d.in.Tool.Background) {
				due, awaited = append(due, update), true
			}
		case update.On == input.OnPass && effect == event.Ask && isBefore:
			deferred, awaited = append(deferred, update), true
		case update.On == input.OnPass && effect.Stops(), update.On == input.OnDeny && effect != event.Deny:
		default:
			due = append(due, update)
		}
	}
	switch {
	case isBefore && awaited:
		due = append(due, setOwn(callPlace, callRecord{d.in.Tool.Kind, d.in.Tool.Digest, d.request.mcp != nil, deferred}))
		fallthrough
	case isBefore:
		// A host may use an id again.
		due = append(due, input.Update{Op: input.OpDelete, Place: callPlace})
	case d.in.Event == event.SessionEnd:
		due = append(due, input.Update{Op: input.OpClear, Place: callPlace})
	}
	return due
}

func splitRecords(all []input.Update) (updates []input.Update, records []json.RawMessage) {
	for _, update := range all {
		if update.Op == input.OpRecord {
			records = append(records, update.Value)
		} else {
			updates = append(updates, update)
		}
	}
	return updates, records
}
