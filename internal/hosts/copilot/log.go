package copilot

import (
	"cmp"
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/patch"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// LoggedTool gives the tool of a call that a session's log has. It does not go by the files of today.
func LoggedTool(name string, given json.RawMessage) (*event.Tool, error) {
	c := &call{}
	c.ToolName = name
	c.ToolInput = given
	var in arguments
	tool, err := hosts.NewTool(kinds, name, c.input(), &in)
	if err != nil {
		return nil, err
	}
	if text := cmp.Or(in.Input, in.Patch); tool.Kind == event.KindWrite && in.Path == "" {
		tool.Changes = patch.Edits(text)
		return tool, nil
	}
	err = c.describe(tool, in)
	tool.Partial = tool.Partial || in.Range != nil
	return tool, err
}

// LoggedShell reads the output of a command, or of a read of its shell. The id is that of a shell that has ended or goes on.
func LoggedShell(output string) (result *event.Result, id string) {
	result, id = shellResult(output)
	return result, cmp.Or(id, backgroundShell(output))
}
