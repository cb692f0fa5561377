package transcript

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// prose is text that a host writes as a string or as a list of blocks.
type prose string

func (p *prose) UnmarshalJSON(encoded []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(encoded, (*string)(p)) == nil || json.Unmarshal(encoded, &blocks) != nil {
		return nil
	}
	var texts []string
	for _, block := range blocks {
		if block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	*p = prose(strings.Join(texts, "\n"))
	return nil
}

// moment is a time in RFC 3339 or in milliseconds. Any other is no time, which costs less than the line.
type moment time.Time

func (m *moment) UnmarshalJSON(encoded []byte) error {
	var milliseconds int64
	if json.Unmarshal(encoded, &milliseconds) == nil && milliseconds > 0 {
		*m = moment(time.UnixMilli(milliseconds))
		return nil
	}
	_ = json.Unmarshal(encoded, (*time.Time)(m))
	return nil
}

// between gives the text between the first open and the next end; "" if there is none.
func between(text, open, end string) string {
	_, rest, _ := strings.Cut(text, open)
	if inner, _, closed := strings.Cut(rest, end); closed {
		return inner
	}
	return ""
}

// otherTool is a call of a tool that skillgate knows only by name.
func otherTool(name, arguments string) *event.Tool {
	tool := &event.Tool{Kind: event.KindOther, Name: name}
	if json.Valid([]byte(arguments)) {
		tool.Input = json.RawMessage(arguments)
	}
	return tool
}

// replacing gives a write of a whole file as the edit that it turned out to be. Of a new file, was is "".
func replacing(tool *event.Tool, was string) {
	if len(tool.Changes) == 1 && tool.Changes[0].Content != nil {
		tool.Changes = []event.Change{{Path: tool.Changes[0].Path, Old: &was, New: tool.Changes[0].Content}}
	}
}
