package hosts

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Read is the frame of every Translate. It decodes data into payload, whose field hook names the host's event.
func Read(data []byte, payload any, hook *string, events func() ([]event.Event, error), reply func(event.Decision) Reply) (*Exchange, error) {
	err := json.Unmarshal(data, payload)
	if *hook == "" {
		return nil, errors.Join(errors.New("the payload is not a JSON object that names its event in this host's form"), err)
	}
	exchange := &Exchange{Reply: reply}
	if err == nil {
		exchange.Events, err = events()
	}
	if err != nil {
		// Half-read events would be mistaken for the payload's.
		return &Exchange{Reply: reply}, fmt.Errorf("the %s payload: %w", *hook, err)
	}
	return exchange, nil
}

// NewTool starts the tool of a call, and decodes the arguments of one whose kind is known.
func NewTool(kinds map[string]event.Kind, name string, arguments json.RawMessage, into any) (*event.Tool, error) {
	kind, known := kinds[name]
	if !known {
		return &event.Tool{Kind: event.KindOther, Name: name, Input: arguments}, nil
	}
	if err := decodeExactly(arguments, into); err != nil {
		return nil, fmt.Errorf("the arguments of %s: %w", name, err)
	}
	return &event.Tool{Kind: kind, Name: name}, nil
}

// decodeExactly fills a struct by the very names in its tags, as the host's tool reads them. encoding/json ignores letter case,
// and would judge a model's "Command" in place of the "command" that runs.
func decodeExactly(data json.RawMessage, into any) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	target := reflect.ValueOf(into).Elem()
	for _, field := range reflect.VisibleFields(target.Type()) {
		if name := field.Tag.Get("json"); name != "" && values[name] != nil {
			if err := json.Unmarshal(values[name], target.FieldByIndex(field.Index).Addr().Interface()); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// Compaction gives the events of a finished compaction. For the main agent, a second one brings the briefing back.
func Compaction(e event.Event) []event.Event {
	start := e
	e.Event, start.Event = event.SessionCompact, event.SessionStart
	if e.Agent != nil {
		return []event.Event{e}
	}
	return []event.Event{e, start}
}

// Start is the event with which an agent begins: a session's, or a sub-agent's.
func Start(e event.Event) event.Event {
	e.Event = event.SessionStart
	if e.Agent != nil {
		e.Event = event.AgentStart
	}
	return e
}

// NativeDialect is the shell of a host that uses PowerShell on Windows and bash elsewhere.
func NativeDialect(cwd string) string {
	if paths.IsAbs(cwd) && !strings.HasPrefix(cwd, "/") {
		return "powershell"
	}
	return ""
}

// TextPart is a piece of a message.
type TextPart struct {
	Type, Text string
	// Synthetic marks text that the user did not write.
	Synthetic bool
}

// JoinText gives the text of a message, without its synthetic parts.
func JoinText(parts []TextPart) string {
	var texts []string
	for _, part := range parts {
		if (part.Type == "text" || part.Type == "") && !part.Synthetic {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// HasCutLine reports whether a read tool of DeepSeek Harness or OpenCode shortened a line, which only the text shows.
func HasCutLine(shown string) bool { return strings.Contains(shown, "... (line truncated to ") }
