package transcript

import (
	"encoding/json"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// withoutCopies deals with the history that a fork, a resumed session or a sub-agent starts with, where an earlier file had it too.
// Another session inherits its evidence, so there it is marked. The same session has had it, so there it is left out.
func (r *Reader) withoutCopies(b *builder, session string) []Item {
	if r.seen == nil {
		r.seen = map[uint64][]string{}
	}
	copied, isOwn := 0, false
	keys := make([]uint64, len(b.items))
	for i, item := range b.items {
		if slices.Contains([]event.Name{event.Prompt, event.ToolBefore, event.Answer}, item.Event.Event) {
			encoded, _ := json.Marshal([]any{b.head.host, item.record, item.Event.Event, item.Call, item.Tool, item.Text}) // It was decoded from JSON.
			keys[i] = xxhash.Sum64(encoded)
		}
	}
	for i, key := range keys {
		if !b.mayCopy || (key != 0 && r.seen[key] == nil) {
			break
		}
		if key != 0 || copied > 0 {
			copied = i + 1
			isOwn = isOwn || slices.Contains(r.seen[key], session)
		}
	}
	for _, key := range keys {
		if key != 0 && !slices.Contains(r.seen[key], session) {
			r.seen[key] = append(r.seen[key], session)
		}
	}
	if isOwn || b.head.parent != "" {
		return b.items[copied:]
	}
	for i := range copied {
		b.items[i].IsCopy = true
	}
	return b.items
}
