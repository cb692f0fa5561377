package hosts_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/claude"
	"github.com/skillgate-dev/skillgate/internal/hosts/codex"
	"github.com/skillgate-dev/skillgate/internal/hosts/copilot"
	"github.com/skillgate-dev/skillgate/internal/hosts/dsh"
	"github.com/skillgate-dev/skillgate/internal/hosts/gemini"
	"github.com/skillgate-dev/skillgate/internal/hosts/opencode"
	"github.com/skillgate-dev/skillgate/internal/hosts/pi"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

var update = flag.Bool("update", false, "rewrite the .events files of the captures")

var adapters = []hosts.Host{claude.Host{}, dsh.Host{}, codex.Host{}, gemini.Host{}, opencode.Host{}, copilot.Host{}, pi.Host{}}

func adapter(name string) hosts.Host {
	for _, host := range adapters {
		if host.Name() == name {
			return host
		}
	}
	panic(name)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func captureFiles(host hosts.Host) (files []string) {
	for _, file := range must(filepath.Glob("../../testdata/hosts/" + host.Name() + "/*.jsonl")) {
		if filepath.Base(file) != "bridge-tour.jsonl" {
			files = append(files, file)
		}
	}
	return files
}

// payloads reads a capture. OpenCode's hold the hooks' arguments alone, so this adds what the plugin does.
func payloads(file string) (found [][]byte) {
	type session struct{ ParentID, Agent string }
	sessions := map[string]session{}
	for line := range strings.Lines(string(must(os.ReadFile(file)))) {
		if filepath.Base(filepath.Dir(file)) == "opencode" {
			var p struct {
				Input struct {
					SessionID  string
					Properties struct {
						SessionID string
						Info      *session
					}
				}
			}
			if _ = json.Unmarshal([]byte(line), &p); p.Input.Properties.Info != nil {
				sessions[p.Input.Properties.SessionID] = *p.Input.Properties.Info
			}
			own := sessions[p.Input.SessionID]
			line = fmt.Sprintf(`{"cwd": "/home/user/project", "root": %q, "agent": %q, %s`, own.ParentID, own.Agent, line[1:])
		}
		found = append(found, []byte(line))
	}
	return found
}

// summary words events on one line, with all that a gate goes by.
func summary(events []event.Event) string {
	var words []string
	add := func(is bool, format string, args ...any) {
		if is {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	for i, e := range events {
		add(i > 0, "+")
		add(true, "%s", e.Event)
		if e.Agent != nil {
			add(true, "sub(%s)", e.Agent.Type)
		}
		add(e.Cwd != "/home/user/project", "in %s", e.Cwd)
		add(e.Source == event.SourceHost, "from-host")
		add(e.Text != "", "%.40q", e.Text)
		add(e.Loaded != nil, "loaded%v", e.Loaded)
		if tool := e.Tool; tool != nil {
			add(true, "%s%s %.40q", tool.Kind, tool.Dialect, tool.Command+tool.Path+tool.Skill+tool.Type)
			add(tool.Changes != nil, "%s", encode(tool.Changes))
			add(tool.Background, "background")
			add(tool.Partial, "partial")
		}
		if result := e.Result; result != nil {
			add(result.OK == nil, "unknown")
			add(result.OK != nil && *result.OK, "ok")
			add(result.OK != nil && !*result.OK, "failed")
			add(result.Truncated, "truncated")
			add(e.Tool.Kind == event.KindShell, "%.24q", result.Output)
		}
	}
	add(events == nil, "-")
	return strings.Join(words, " ")
}

// Claude Code's captures are tested in its own package.
func TestCaptures(t *testing.T) {
	for _, host := range adapters[1:] {
		files := captureFiles(host)
		if files == nil {
			t.Errorf("%s has no captures", host.Name())
		}
		for _, file := range files {
			var got []string
			for i, payload := range payloads(file) {
				exchange, err := host.Translate(payload, nil)
				if err != nil {
					t.Fatalf("%s:%d: %v", file, i+1, err)
				}
				for _, e := range exchange.Events {
					if err := event.Validate(&e); err != nil {
						t.Errorf("%s:%d: %v", file, i+1, err)
					}
				}
				got = append(got, summary(exchange.Events)+"\n")
			}
			golden := strings.TrimSuffix(file, ".jsonl") + ".events"
			if *update {
				write(t, golden, strings.Join(got, ""))
			}
			want := strings.SplitAfter(string(must(os.ReadFile(golden))), "\n")
			for i, line := range got {
				if i >= len(want) || line != want[i] {
					t.Errorf("%s:%d gives %s", file, i+1, line)
				}
			}
		}
	}
}

// The harness's bridge to Claude Code's hooks is no way in. Its calls must be refused, not pass unseen.
func TestDshRefusesThePayloadsOfItsBridge(t *testing.T) {
	for _, payload := range payloads("../../testdata/hosts/dsh/bridge-tour.jsonl") {
		if _, err := adapter("dsh").Translate(payload, nil); err == nil || !strings.Contains(err.Error(), "this host's form") {
			t.Errorf("%.200s gives %v", payload, err)
		}
	}
}

func TestProbesAreShellCalls(t *testing.T) {
	for _, host := range adapters {
		exchange := must(host.Translate(encode(host.Probe("s", "/p", "true")), nil))
		if got := summary(exchange.Events); got != `tool.before in /p shell "true"` || exchange.Events[0].Session != "s" {
			t.Errorf("%s: %s", host.Name(), got)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, host := range adapters {
		for _, file := range captureFiles(host) {
			for _, payload := range payloads(file) {
				f.Add(payload)
			}
		}
	}
	for _, seed := range []string{``, `null`, `[]`, `{"event":7}`, `{"hook":"tool.execute.after"}`, `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":null}`,
		`{"hook_event_name":"PostToolUse","tool_name":"Skill"}`} {
		f.Add([]byte(seed))
	}
	denial := event.Decision{Effect: event.Deny, Findings: []event.Finding{{Rule: "r", Effect: event.Deny, Reason: "No."}}}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, host := range adapters {
			exchange, err := host.Translate(payload, nil)
			if exchange == nil {
				if err == nil {
					t.Fatalf("%s gives neither an exchange nor an error", host.Name())
				}
				continue
			}
			if reply := exchange.Reply(denial); strings.Contains(reply.Stdout+reply.Stderr, "is not supported") {
				continue
			}
			if reply := exchange.Reply(event.Decision{Effect: event.Allow}); reply != (hosts.Reply{}) {
				t.Errorf("%s has an opinion on an allow: %+v", host.Name(), reply)
			}
			reply := exchange.Reply(denial)
			if !json.Valid([]byte(reply.Stdout)) || (len(exchange.Events) > 0 && exchange.Events[0].Event == event.ToolBefore && !strings.Contains(reply.Stdout, `"deny"`)) {
				t.Errorf("%s words a denial as %+v", host.Name(), reply)
			}
		}
	})
}

func encode(value any) []byte { return must(json.Marshal(value)) }
