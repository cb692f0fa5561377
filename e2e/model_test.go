//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// toolCall is a call that the scripted model makes. input is encoded as JSON.
type toolCall struct {
	name  string
	input any
}

// turn is one reply of the scripted model: tool calls, or else a final text.
type turn struct {
	calls []toolCall
	text  string
	// after is a file that must be there before the turn is sent. The model waits, since a host limits how long a command may.
	after string
	// until makes the model repeat the turn until the conversation holds this text.
	until string
}

func calls(list ...toolCall) turn { return turn{calls: list} }
func say(text string) turn        { return turn{text: text} }

// protocol is a model API as one host speaks it.
type protocol interface {
	// read gives the conversation's text, and false for a side job, such as a title, which gets no scripted turn.
	read(r *http.Request, body []byte) (conversation string, scripted bool)
	// write sends a turn. id is new for each turn.
	write(w http.ResponseWriter, r *http.Request, reply turn, id string)
}

// model serves one queue of turns for each conversation. The first "SCRIPT:name" in a conversation picks its queue.
type model struct {
	url string

	mutex   sync.Mutex
	scripts map[string][]turn
	heard   map[string][]string
	replies int
}

var scriptMarker = regexp.MustCompile(`SCRIPT:(\w+)`)

func newModel(t *testing.T, api protocol, scripts map[string][]turn) *model {
	m := &model{scripts: scripts, heard: map[string][]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply, id := m.next(api.read(r, body))
		for reply.after != "" && !paths.Exists(reply.after) && r.Context().Err() == nil {
			time.Sleep(50 * time.Millisecond)
		}
		api.write(w, r, reply, id)
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) next(conversation string, scripted bool) (turn, string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.replies++
	reply := say("Done.")
	if marker := scriptMarker.FindStringSubmatch(conversation); scripted && marker != nil {
		name := marker[1]
		m.heard[name] = append(m.heard[name], conversation)
		queue := m.scripts[name]
		if len(queue) > 0 && queue[0].until != "" && strings.Contains(conversation, queue[0].until) {
			queue = queue[1:]
		}
		if len(queue) > 0 {
			if reply = queue[0]; reply.until == "" {
				queue = queue[1:]
			}
		}
		m.scripts[name] = queue
	}
	return reply, fmt.Sprintf("call%03d", m.replies)
}

func (m *model) requests(script string) int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.heard[script])
}

// wantHeard checks that text first reached the model in answer to the script's nth turn, counted from 1; 0 is the prompt.
func (m *model) wantHeard(t *testing.T, script string, n int, text string) {
	t.Helper()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	heard := m.heard[script]
	if n >= len(heard) {
		t.Fatalf("the model got %d requests for %s, so none after turn %d", len(heard), script, n)
	}
	before := 0
	if n > 0 {
		before = strings.Count(heard[n-1], text)
	}
	if strings.Count(heard[n], text) <= before {
		t.Errorf("after turn %d of %s the model did not get %q; the request ends:\n%s", n, script, text, heard[n][max(0, len(heard[n])-2000):])
	}
}
