package pi

import (
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Logged is a call as a session's file has it, with its result once there is one.
type Logged struct {
	Name               string
	Arguments, Details json.RawMessage
	Output             string
	IsError            bool
}

// Read gives what hooks would have been told of it.
func (l Logged) Read() (*event.Tool, *event.Result, error) {
	var in arguments
	tool, err := hosts.NewTool(kinds, l.Name, l.Arguments, &in)
	if err != nil {
		return nil, nil, err
	}
	p := payload{Event: hostEvent{Input: l.Arguments, Details: l.Details, Content: []hosts.TextPart{{Text: l.Output}}, IsError: l.IsError}}
	p.describe(tool, in)
	return tool, p.result(tool, in), nil
}
