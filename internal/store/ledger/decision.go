// Package ledger reads, verifies and prunes the record of decisions.
package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Recorded is a row with its body decoded.
type Recorded struct {
	Row   *store.Row
	Entry input.Entry
	Input input.Input
}

// Decode reads a row's body.
func Decode(row *store.Row) (*Recorded, error) {
	r := &Recorded{Row: row}
	err := json.Unmarshal(row.Body, &input.TypedEntry{Input: &r.Input, Entry: &r.Entry})
	if err == nil && r.Input.Event == "" {
		// This gives an error for a body without an input.
		err = json.Unmarshal(r.RawInput(), &r.Input)
	}
	if err != nil {
		return r, fmt.Errorf("the row %s is damaged (%w); run `skillgate audit verify`", row.ID, err)
	}
	return r, nil
}

// RawInput is the input as it was written, which Entry lacks here.
func (r *Recorded) RawInput() json.RawMessage {
	var entry input.Entry
	_ = json.Unmarshal(r.Row.Body, &entry) // Decode reports a damaged body.
	return entry.Input
}

// Line is what a list shows of a decision.
type Line struct {
	ID      string       `json:"id"`
	Time    time.Time    `json:"time"`
	Session string       `json:"session"`
	Seq     int64        `json:"seq"`
	Project string       `json:"project"`
	Host    string       `json:"host,omitempty"`
	Agent   *event.Agent `json:"agent,omitempty"`
	Event   string       `json:"event"`
	Call    string       `json:"call,omitempty"`
	Tool    string       `json:"tool,omitempty"`
	// Subject is the command, the files, the skill or the like.
	Subject  string            `json:"subject,omitempty"`
	OK       *bool             `json:"ok,omitempty"`
	Effect   event.Effect      `json:"effect"`
	Findings []event.Finding   `json:"findings"`
	Records  []json.RawMessage `json:"records,omitempty"`
	Redacted bool              `json:"redacted,omitempty"`
	input.Author
	// Sender is the machine that shipped the row to a copy.
	Sender string `json:"sender,omitempty"`
	// Off is the file or variable that had switched the gates off, or "session".
	Off string `json:"off,omitempty"`
	// Control is the user's switch or waiver.
	Control *input.Control `json:"control,omitempty"`
}

// LineOf describes a row. A damaged one says so, and does not hide the rows around it.
func LineOf(row *store.Row) Line {
	r, err := Decode(row)
	line := Line{
		ID: row.ID, Time: time.UnixMilli(row.Time), Session: row.Session, Seq: row.Seq, Project: row.Project, Host: row.Host,
		Agent: r.Input.Agent, Event: row.Event, Call: r.Input.Call, Subject: Subject(&r.Input), Effect: event.Effect(row.Effect),
		Findings: append([]event.Finding{}, r.Entry.Decision.Findings...), Records: r.Entry.Records, Redacted: r.Entry.Redacted,
		Off: r.off(), Control: r.Input.Control,
	}
	line.Author, line.Sender = r.Entry.Author, row.Shipment.Sender
	if r.Input.Tool != nil {
		line.Tool = cmp.Or(r.Input.Tool.Name, string(r.Input.Tool.Kind))
	}
	if r.Input.Result != nil {
		line.OK = r.Input.Result.OK
	}
	if err != nil {
		line.Subject = err.Error()
	}
	return line
}

// Brief is LineOf with a short subject.
func Brief(row *store.Row) Line {
	line := LineOf(row)
	line.Subject = shorten(line.Subject)
	return line
}

// shorten cuts a subject for a list: a command may hold a whole file.
func shorten(subject string) string {
	count := 0
	for offset := range subject {
		if count++; count > 300 {
			return subject[:offset] + "…"
		}
	}
	return subject
}

// off names the switch by which an event passed the gates unjudged. A user's command is not judged anyway,
// and `skillgate run` and `settle` set the switch themselves to gather evidence.
func (r *Recorded) off() string {
	if r.Input.Control != nil || strings.HasPrefix(r.Row.Session, "skillgate:run:") || r.Row.Host == "settle" {
		return ""
	}
	for _, encoded := range r.Entry.Records {
		var record struct{ Stage, By string }
		if json.Unmarshal(encoded, &record) == nil && record.Stage == "disabled" {
			return record.By
		}
	}
	return r.Input.Settings.Off // A failure of the engine has no records.
}

// Subject says what an event was about.
func Subject(in *input.Input) string {
	switch {
	case in.Control != nil:
		return strings.TrimSpace(in.Control.Action + " " + in.Control.Rule)
	case in.Tool == nil:
		return strings.Join(in.Loaded, ", ")
	case in.Tool.Kind == event.KindShell:
		return in.Tool.Command
	}
	var files []string
	for _, list := range [][]input.File{in.Reads, in.Writes} {
		for _, file := range list {
			files = append(files, cmp.Or(file.Rel, file.Path))
		}
	}
	return cmp.Or(strings.Join(files, ", "), in.Tool.Skill, in.Tool.Type)
}
