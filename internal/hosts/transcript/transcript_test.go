package transcript

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func sample(t testing.TB, host string) []byte {
	content, err := os.ReadFile("../../../testdata/transcripts/" + host + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func write(t *testing.T, path string, content []byte) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func outline(session *Session) string {
	var words []string
	for _, item := range session.Items {
		word := string(item.Event.Event)
		switch {
		case item.Refused:
			word = "refused"
		case item.Loaded != nil:
			word = "loaded:" + item.Loaded[0]
		case item.Result != nil && item.Result.OK != nil:
			word = fmt.Sprint(*item.Result.OK, map[bool]string{true: ",cut"}[item.Result.Truncated])
		case item.Event.Event == event.ToolBefore:
			word = string(item.Tool.Kind)
		}
		if item.Agent != nil {
			word = item.Agent.Type + "/" + word
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

var outlines = map[string]string{
	"claude": "prompt refused skill true step shell false step read true,cut step answer",
	"dsh":    "prompt refused skill true step shell false step read true,cut step answer",
	"codex":  "prompt loaded:deploy refused shell true loaded:deploy shell false write true answer",
}

func TestSamplesHoweverTheyAreSaved(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	for host, want := range outlines {
		plain := sample(t, host)
		var frames []byte
		for line := range bytes.Lines(plain) {
			frames = encoder.EncodeAll(line, frames)
		}
		for form, content := range map[string][]byte{
			"plain": plain, "a frame for each line": frames,
			"windows": slices.Concat([]byte("\uFEFF"), bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n\r\n"))),
		} {
			session := Load(write(t, filepath.Join(t.TempDir(), "log"), content))
			if got := outline(session); got != want || session.Host != host || session.Problems != nil {
				t.Errorf("%s, %s: got %q %v", host, form, got, session.Problems)
			}
		}
	}
}

func TestWhatCannotBeReadIsNamedAndTheRestKept(t *testing.T) {
	dir := t.TempDir()
	session := Load(write(t, filepath.Join(dir, "cut.jsonl"), append(sample(t, "dsh"), `{"type":"tool/ca`...)))
	if outline(session) != outlines["dsh"] || !strings.Contains(fmt.Sprint(session.Problems), "cut.jsonl: line 42") {
		t.Error(outline(session), session.Problems)
	}
	if session := Load(write(t, filepath.Join(dir, "other.jsonl"), []byte(`{"a":1}`))); !strings.Contains(fmt.Sprint(session.Problems), "not a transcript") {
		t.Error(session.Problems)
	}
	if _, err := Find([]string{t.TempDir()}); err == nil {
		t.Error("an empty folder is no error")
	}
}

func TestASubAgentJoinsItsParent(t *testing.T) {
	dir := t.TempDir()
	parent := write(t, filepath.Join(dir, "s.jsonl"), sample(t, "claude"))
	write(t, filepath.Join(dir, "s/subagents/agent-1.meta.json"), []byte(`{"agentType":"reviewer"}`))
	write(t, filepath.Join(dir, "s/subagents/agent-1.jsonl"),
		[]byte(`{"type":"user","sessionId":"s","agentId":"1","cwd":"/p","timestamp":"2026-12-25T05:34:43.843Z","message":{"content":"look"}}`))
	files, err := Find([]string{dir, parent})
	if got := outline(Load(parent)); len(files) != 1 || err != nil || !strings.HasPrefix(got, "prompt reviewer/prompt refused") {
		t.Error(files, err, got)
	}
}

func TestOtherShapesOfLines(t *testing.T) {
	const claude, codex = `"sessionId":"s","cwd":"/p"`, `{"type":"session_meta","payload":{"id":"s","cwd":"/p"}}` + "\n"
	for text, want := range map[string]string{
		`{"type":"user",` + claude + `,"message":{"content":"<command-name>/ship</command-name>"}}
		{"type":"system","subtype":"compact_boundary",` + claude + `}`: "prompt loaded:ship session.compact",
		codex + `{"type":"response_item","payload":{"type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"bash\",\"-lc\",\"ls\"]}"}}
		{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":"{\"output\":\"\",\"metadata\":{\"exit_code\":2}}"}}`: "shell false",
		codex + `{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"c","arguments":"{\"cmd\":\"make\"}"}}
		{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":"Process running with session ID 1\nOutput:\nExit code: 1\n"}}
		{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"c","command":["make"],"exit_code":0}}}`: "shell true",
		codex + `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","command":["ls"],"exit_code":0}}}`: "shell true",
	} {
		session := &Session{}
		if err := session.read("log", strings.NewReader(text)); err != nil || outline(session) != want {
			t.Errorf("got %q (%v), want %q", outline(session), err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for host := range outlines {
		f.Add(sample(f, host))
	}
	f.Add([]byte("\x28\xb5\x2f\xfd\x00"))
	f.Fuzz(func(t *testing.T, content []byte) {
		session := &Session{}
		_ = session.read("log", bytes.NewReader(content))
		if !slices.IsSortedFunc(session.Items, func(a, b Item) int { return a.Time.Compare(b.Time) }) {
			t.Error("time runs backwards")
		}
	})
}
