package copilot

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

const transcriptName = "events.jsonl"

// record is a line of a session's transcript, which has what the payloads leave out.
type record struct {
	Type, AgentID string
	Timestamp     time.Time
	Data          struct {
		Content, ToolCallID string
		Arguments           struct{ Command string }
		Result              struct{ Content string }
	}
}

// newest gives the last record of a type that holds marker and fits; the zero value if there is none.
func newest(transcript, recordType, marker string, fits func(record) bool) (found record) {
	hosts.SearchTranscript(transcript, marker, func(line []byte) bool {
		var r record
		if json.Unmarshal(line, &r) != nil || r.Type != recordType || !fits(r) {
			return false
		}
		found = r
		return true
	})
	return found
}

// await gives Copilot time to write a transcript, which it does a moment late.
func await(transcript string, isWritten func() bool) {
	const patience, interval = 3 * time.Second, 20 * time.Millisecond
	for end := time.Now().Add(patience); paths.Exists(transcript) && !isWritten() && time.Now().Before(end); {
		time.Sleep(interval)
	}
}

// lastAnswer waits for the transcript to reach this hook's own start.
func (c *call) lastAnswer() string {
	await(c.Transcript, func() bool {
		return !newest(c.Transcript, "hook.start", `"hook.start"`, func(record) bool { return true }).Timestamp.Before(c.time())
	})
	return newest(c.Transcript, "assistant.message", `"assistant.message"`, func(r record) bool { return r.AgentID == "" }).Data.Content
}

func (c *call) sessionsFolder() string {
	return filepath.Join(hosts.Target{Variables: c.variables}.UserFolder(Host{}.Name()), "session-state")
}

func (c *call) transcriptOf(session string) string {
	return filepath.Join(c.sessionsFolder(), session, transcriptName)
}

// mainSession gives the main agent's. A sub-agent's payload has its own id in that place, and its parent may be a sub-agent too.
func (c *call) mainSession() string {
	parent := cmp.Or(c.Parent, c.Session)
	if c.Parent == "" || paths.Exists(c.transcriptOf(parent)) {
		return parent
	}
	for _, session := range c.latestSessions() {
		if hosts.SearchTranscript(c.transcriptOf(session), `"agentId":"`+parent+`"`, func([]byte) bool { return true }) {
			return session
		}
	}
	return parent
}

// latestSessions are those that may be running now, the last one written first.
func (c *call) latestSessions() (sessions []string) {
	const most = 8
	written := map[string]time.Time{}
	entries, _ := os.ReadDir(c.sessionsFolder()) // Without it there are none.
	for _, entry := range entries {
		if info, err := os.Stat(c.transcriptOf(entry.Name())); err == nil {
			written[entry.Name()] = info.ModTime()
			sessions = append(sessions, entry.Name())
		}
	}
	slices.SortFunc(sessions, func(a, b string) int { return written[b].Compare(written[a]) })
	return sessions[:min(len(sessions), most)]
}

// commandOf gives the command that went on in the background under a shell's id; "" if it is not known.
func (c *call) commandOf(session, shell string) (command string) {
	transcript := c.transcriptOf(session)
	await(transcript, func() bool {
		left := newest(transcript, "tool.execution_complete", "with shellId: "+shell, func(r record) bool {
			return backgroundShell(r.Data.Result.Content) == shell && callOf(transcript, r) != ""
		})
		command = callOf(transcript, left)
		return command != ""
	})
	return command
}

// callOf gives the command whose result a record is; "" for that of another tool.
func callOf(transcript string, result record) string {
	id := result.Data.ToolCallID
	if id == "" {
		return ""
	}
	return newest(transcript, "tool.execution_start", id, func(r record) bool { return r.Data.ToolCallID == id }).Data.Arguments.Command
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
