package hosts

import (
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Marks are the fields that tell apart the hosts that run each other's hooks.
// Variables cannot: a host inherits those of the one in whose shell it was started.
type Marks struct {
	// Timestamp is in no payload of Claude Code.
	Timestamp     json.RawMessage `json:"timestamp,omitempty"`
	CursorVersion string          `json:"cursor_version,omitempty"`
	Conversation  string          `json:"conversation_id,omitempty"`
}

// IsCursor reports whether Cursor sent the payload.
func (m Marks) IsCursor() bool { return m.CursorVersion != "" || m.Conversation != "" }

// Unsupported answers a host that runs another's hooks and has no adapter. It judges nothing, since the payload's words
// mean something else there, and stops nothing, since the user could then not work at all.
func (m Marks) Unsupported(hook string, variables settings.Variables) *Exchange {
	return &Exchange{Reply: func(event.Decision) Reply {
		switch {
		case variables.OffSwitch() != "":
			return Reply{}
		case !m.IsCursor():
			return HookAnswer{SystemMessage: unsupportedNotice("This host")}.Reply()
		case strings.EqualFold(hook, "sessionStart"):
			return JSONReply(map[string]string{"additional_context": unsupportedNotice("Cursor") + " Tell the user so in your first answer."})
		}
		// Cursor logs this status and goes on, while a reply that it does not know may block the call.
		return Reply{Stderr: unsupportedNotice("Cursor") + "\n", Status: 1}
	}}
}

func unsupportedNotice(host string) string {
	return "skillgate: " + host + " is not supported, so no call is checked here. It runs hooks that were installed for another host. " +
		"Use a host that `skillgate init --help` lists, or keep this one from loading other hosts' settings."
}
