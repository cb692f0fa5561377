package ledger_test

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func TestWhatFollowedADenial(t *testing.T) {
	const policy = `{"version": 1, "rules": [{"id": "ship", "when": {"command": ["git push"]}, "require": [{"skill": "ship"}]},
		{"id": "tags", "when": {"command": ["git push --tags"]}}]}`
	const locked = `{"version": 2, "locked": true, "rules": [{"id": "publish", "when": {"command": ["npm publish"]}, "require": [{"skill": "ship"}]}]}`
	environment := core.Environment{Layers: map[string]fs.FS{
		"project": fstest.MapFS{"policy.json": {Data: []byte(policy)}}, "system": fstest.MapFS{"policy.json": {Data: []byte(locked)}},
	}}
	call := func(command string) core.Request {
		return core.Request{Event: event.Event{Event: event.ToolBefore, Tool: &event.Tool{Kind: event.KindShell, Command: command}}}
	}
	push, tags, publish := call("git push"), call("git push --tags"), call("npm publish")
	childsPush := push
	childsPush.Event.Agent = &event.Agent{ID: "child"}
	load := core.Request{Event: event.Event{Event: event.Prompt, Loaded: []string{"ship"}}}
	waive := core.Request{Control: &input.Control{Action: "waive", Rule: "rule.ship", Until: time.Now().Add(day).UnixMilli()}}
	off := core.Request{Control: &input.Control{Action: "off", Session: true}}
	for _, c := range []struct {
		requests []core.Request
		// want is newest first.
		want []string
	}{
		{[]core.Request{push, load, push}, []string{ledger.Complied}},
		{[]core.Request{push, push}, []string{ledger.Dropped, ledger.Repeated}},
		{[]core.Request{childsPush, load, push}, []string{ledger.Dropped}},
		{[]core.Request{push, waive, push}, []string{ledger.Overridden}},
		{[]core.Request{push, off, push}, []string{ledger.Overridden}},
		{[]core.Request{publish, off, publish, load, publish}, []string{ledger.Complied, ledger.Complied}},
		// Another rule stops the retry.
		{[]core.Request{tags, load, tags}, []string{ledger.Dropped, ledger.Complied, ledger.Repeated}},
		{[]core.Request{tags, waive, tags}, []string{ledger.Dropped, ledger.Overridden, ledger.Repeated}},
	} {
		b, project := newBook(t), t.TempDir()
		engine, err := core.New(b.Store, time.Now)
		must(t, err)
		for _, request := range c.requests {
			request.Environment, request.Event.Session, request.Event.Cwd = environment, "s", project
			engine.Decide(t.Context(), request)
		}
		denials, complete, err := ledger.Denials(t.Context(), b.Store, store.Filter{})
		var got []string
		for _, denial := range denials {
			got = append(got, denial.Outcome)
		}
		if !slices.Equal(got, c.want) || !complete || err != nil {
			t.Errorf("got %v (%v), want %v", got, err, c.want)
		}
	}
}
