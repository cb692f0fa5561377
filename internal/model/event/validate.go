package event

import (
	"errors"
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// MaxBytes is the size limit of one encoded event or host payload.
const MaxBytes = 128 << 20

// ErrTooLarge is that of an event or a payload past MaxBytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)

// Validate names the first thing that makes an event unusable.
func Validate(e *Event) error {
	switch e.Event {
	case SessionStart, Prompt, ToolBefore, ToolAfter, Answer, SessionCompact, SessionEnd, AgentStart, Step:
	case "":
		return errors.New(`"event" is missing`)
	default:
		return fmt.Errorf(`"event" is %q, which is not a known event`, e.Event)
	}
	switch {
	case e.Session == "":
		return errors.New(`"session" is missing`)
	case strings.ContainsRune(e.Session+e.Call+e.Cwd, 0):
		return errors.New(`"session", "call" and "cwd" cannot hold a NUL character`)
	case e.Cwd == "":
		return errors.New(`"cwd" is missing`)
	case !paths.IsAbs(e.Cwd):
		return fmt.Errorf(`"cwd" is %q, which is not an absolute path`, e.Cwd)
	case e.Agent != nil && e.Agent.ID == "":
		return errors.New(`"agent.id" is missing`)
	case e.Source != "" && e.Source != SourceUser && e.Source != SourceHost:
		return fmt.Errorf(`"source" is %q, not "user" or "host"`, e.Source)
	case e.Event == ToolBefore || e.Event == ToolAfter:
		return validateTool(e.Tool, e.Event == ToolBefore)
	}
	return nil
}

// A result may leave out the tool's details: its call id finds them.
func validateTool(t *Tool, needsDetails bool) error {
	if t == nil {
		return errors.New(`"tool" is missing`)
	}
	var field string
	var present bool
	switch t.Kind {
	case KindShell:
		field, present = "command", t.Command != ""
	case KindRead:
		field, present = "path", t.Path != ""
	case KindWrite:
		field, present = "changes", len(t.Changes) > 0
	case KindSkill:
		field, present = "skill", t.Skill != ""
	case KindAgent, KindOther:
		return nil
	default:
		return fmt.Errorf(`"tool.kind" is %q, not shell, read, write, skill, agent or other`, t.Kind)
	}
	if needsDetails && !present {
		return fmt.Errorf(`"tool.%s" is missing from a %s tool`, field, t.Kind)
	}
	for i, change := range t.Changes {
		if change.Path == "" {
			return fmt.Errorf(`"tool.changes[%d].path" is missing`, i)
		}
	}
	return nil
}
