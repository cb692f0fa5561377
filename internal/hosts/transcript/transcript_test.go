package transcript

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// sample gives a transcript that a real host wrote for a scripted model.
func sample(t testing.TB, name string) string {
	content, err := os.ReadFile("../../../testdata/transcripts/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t *testing.T, path, content string) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// loadAll reads files that are named by their positions.
func loadAll(t *testing.T, contents ...string) (sessions []*Session) {
	dir := t.TempDir()
	for i, content := range contents {
		write(t, filepath.Join(dir, fmt.Sprint(i, ".jsonl")), content)
	}
	reader := &Reader{Cwd: "/here", Home: "/home/user"}
	logs, err := reader.Find([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	for _, log := range logs {
		sessions = append(sessions, reader.Load(log))
	}
	return sessions
}

func load(t *testing.T, content string) *Session { return loadAll(t, content)[0] }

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
		case item.Result != nil:
			word = "unknown"
		case item.Event.Event == event.ToolBefore:
			word = string(item.Tool.Kind) + map[bool]string{true: "?"}[item.IsGuess]
		}
		if item.Agent != nil {
			word = item.Agent.Type + "/" + word
		}
		words = append(words, map[bool]string{true: "copy:"}[item.IsCopy]+word)
	}
	return strings.Join(words, " ")
}

func causes(session *Session) (all []Cause) {
	for _, problem := range session.Problems {
		all = append(all, problem.Cause)
	}
	return slices.Compact(all)
}

func expect(t *testing.T, name string, session *Session, want string, wantCauses ...Cause) {
	t.Helper()
	if got := outline(session); got != want || !slices.Equal(causes(session), wantCauses) {
		t.Errorf("%s:\n got %s %v\nwant %s %v", name, got, session.Problems, want, wantCauses)
	}
}

var outlines = map[string]string{
	"claude":     "prompt refused skill true step shell false step read true,cut step answer",
	"dsh":        "prompt refused skill true step shell false step read true,cut step answer",
	"codex":      "prompt loaded:deploy refused shell true loaded:deploy shell false write true answer",
	"codex-poll": "prompt shell false answer",
	"codex-code": "prompt shell false shell true shell true write true shell true shell true shell true write true other? unknown answer",
	"pi":         "prompt shell false step write true step write true step read true,cut step shell true step answer",
	"copilot": "prompt shell false write true write true read true shell other true true agent " +
		"general-purpose/prompt general-purpose/shell general-purpose/true general-purpose/answer true answer",
}

func TestSamplesHoweverTheyAreSaved(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	for name, want := range outlines {
		plain := sample(t, name)
		var frames []byte
		for line := range strings.Lines(plain) {
			frames = encoder.EncodeAll([]byte(line), frames)
		}
		// Its last script fails before its last call.
		wantCauses := map[string][]Cause{"codex-code": {mayNotHaveRun}}[name]
		for form, content := range map[string]string{
			"plain": plain, "a frame for each line": string(frames), "no last line end": strings.TrimSpace(plain),
			"windows": "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n\r\n"),
		} {
			session := load(t, content)
			expect(t, name+", "+form, session, want, wantCauses...)
			if !strings.HasPrefix(name, session.Host) {
				t.Errorf("%s is taken for %s", name, session.Host)
			}
		}
	}
}

func TestWhatCannotBeReadIsNamedAndTheRestKept(t *testing.T) {
	for _, name := range []string{"claude", "codex", "copilot", "dsh", "pi"} {
		expect(t, name+", cut", load(t, sample(t, name)+`{"type":"tool/ca`), outlines[name], cutLine)
		expect(t, name+", broken", load(t, "{\"ty\n"+strings.Replace(sample(t, name), "\n", "\nnoise\n", 1)), outlines[name], badLine)
	}
	for name, record := range map[string]string{
		"claude": `{"type":"novel","message":{"content":"a"}}`, "codex": `{"type":"response_item","payload":{"type":"novel_call"}}`,
		"copilot": `{"type":"tool.novel"}`, "dsh": `{"type":"tool/novel"}`, "pi": `{"type":"message","message":{"role":"novel"}}`,
	} {
		expect(t, name+", novel", load(t, sample(t, name)+record), outlines[name], unknownRecord)
	}
	expect(t, "no transcript", load(t, `{"a":1}`), "", unknownFormat)
	if _, err := new(Reader).Find([]string{t.TempDir()}); err == nil {
		t.Error("an empty folder is no error")
	}
}

func TestALongLineCostsOnlyItself(t *testing.T) {
	session := &Session{}
	b := new(Reader).newBuilder(session, "log")
	text := strings.Replace(sample(t, "dsh"), "\n", "\n"+strings.Repeat("x", 30_000)+"\n", 1)
	if err := b.readLines(bufio.NewReader(strings.NewReader(text)), 20_000, func() bool { return false }); err != nil {
		t.Fatal(err)
	}
	session.Items = b.items
	expect(t, "long", session, outlines["dsh"], longLine)
}

func TestAFolderThatIsNotAbsolute(t *testing.T) {
	for _, name := range []string{"claude", "codex", "copilot", "dsh", "pi"} {
		for folder, want := range map[string]string{".": "/here", "app/web": "/here/app/web", "": "/here", "~/app": "/home/user/app"} {
			session := load(t, strings.ReplaceAll(sample(t, name), `"cwd":"/home/user/project"`, `"cwd":"`+folder+`"`))
			wantProblems := map[bool]int{true: 1}[folder != "~/app"]
			if last := session.Items[len(session.Items)-1]; outline(session) != outlines[name] || last.Cwd != want || len(session.Problems) != wantProblems {
				t.Errorf("%s in %q: %s in %s, %v", name, folder, outline(session), last.Cwd, session.Problems)
			}
		}
	}
}

func TestASummaryHasALineForEachCause(t *testing.T) {
	var summary Summary
	for i := range 300 {
		summary.Add(Problem{unknownRecord, fmt.Sprint("a:", i), fmt.Sprint("kind", i/2)}, Problem{relativeFolder, "b:1", ""})
	}
	skipped, doubted := summary.Lines()
	if want := "a:0 and 299 more: " + unknownRecord.text + " (kind0; kind1; kind2; kind3; …)"; !slices.Equal(skipped, []string{want}) || len(doubted) != 1 {
		t.Error(skipped, doubted)
	}
}

func TestASubAgentJoinsItsParent(t *testing.T) {
	const id = "11111111-1111-4111-8111-111111111111"
	for _, child := range []string{id + "/subagents/agent-1", "agent-1"} {
		dir := t.TempDir()
		parent := write(t, filepath.Join(dir, id+".jsonl"), sample(t, "claude"))
		write(t, filepath.Join(dir, child+".meta.json"), `{"agentType":"reviewer"}`)
		write(t, filepath.Join(dir, child+".jsonl"),
			`{"type":"user","sessionId":"`+id+`","agentId":"1","cwd":"/p","timestamp":"2026-12-25T05:34:43.843Z","message":{"content":"look"}}`)
		reader := &Reader{}
		logs, err := reader.Find([]string{dir, parent})
		if err != nil || len(logs) != 1 || !strings.HasPrefix(outline(reader.Load(logs[0])), "prompt reviewer/prompt refused") {
			t.Error(child, logs, err)
		}
	}
}

func TestCopiedHistoryCountsOnce(t *testing.T) {
	const asked = `{"type":"message","id":"1","timestamp":"2026-01-01T00:00:01Z","message":{"role":"user","content":"a"}}` + "\n"
	header := func(id, more string) string {
		return `{"type":"session","id":"` + id + `","timestamp":"2026-01-01T00:00:0` + id + `Z","cwd":"/p"` + more + "}\n"
	}
	sessions := loadAll(t, header("2", `,"parentSession":"x"`)+asked+strings.Replace(asked, `"1"`, `"2"`, 1), header("1", "")+asked, header("3", "")+asked)
	expect(t, "original", sessions[0], "prompt")
	expect(t, "fork", sessions[1], "copy:prompt prompt")
	expect(t, "the same words", sessions[2], "prompt")

	twice := loadAll(t, sample(t, "claude")+sample(t, "claude"), sample(t, "claude"))
	expect(t, "lines that are repeated", twice[0], outlines["claude"])
	expect(t, "a file that is there twice", twice[1], "")
}

func TestOtherShapesOfLines(t *testing.T) {
	const claude, pi = `"sessionId":"s","cwd":"/p"`, `{"type":"session","id":"s","timestamp":"2026-01-01T00:00:00Z","cwd":"/p"}` + "\n"
	const claudeRuns = `{"type":"assistant",` + claude + `,"timestamp":"soon","message":{"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"make"}}]}}` + "\n"
	const piRuns = `{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","id":"c","name":"bash","arguments":{"command":"make"}}]}}
		{"type":"message","message":{"role":"toolResult","toolCallId":"c","content":"ok"}}` + "\n"
	for text, want := range map[string]string{
		`{"type":"user",` + claude + `,"message":{"content":"<command-name>/ship</command-name>"}}
		{"type":"system","subtype":"compact_boundary",` + claude + `}`: "prompt loaded:ship session.compact",
		claudeRuns + `{"type":"user","message":{"content":[{"type":"text","text":"a"},{"type":"tool_result","tool_use_id":"c","content":"ok"}]}}`: "shell true",
		`{"type":"assistant",` + claude + `,"message":{"content":"I will"}}
		{"type":"user",` + claude + `,"message":{"content":"[Request interrupted by user]"}}`: "",
		claudeRuns + `{"type":"api-request-blob","message":{"content":"a"}}`: "shell",
		pi + piRuns + piRuns: "shell true step shell true",
		pi + `{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","id":"c","name":"codemode","arguments":{"code":"x"}}]}}
		{"type":"message","message":{"role":"toolResult","toolCallId":"c","nestedCalls":{"complete":true,"calls":[{"id":"d","name":"bash","arguments":{"command":"make"},"status":"error"}]}}}`: "other shell false,cut true",
		`{"type":"session","id":"s","cwd":"/p"}
		{"type":"tool/code-dispatch","data":{"subCallId":"c","name":"bash","arguments":{"command":"make"},"content":[{"text":"[exit code: 2]"}]}}`: "shell false",
	} {
		expect(t, text, load(t, text), want)
	}
	expect(t, "a bad call", load(t, strings.Replace(claudeRuns, `"make"`, "1", 1)), "other", badCall)
	expect(t, "a strange tool", load(t, strings.Replace(claudeRuns, "Bash", "Terminal", 1)), "other", unknownRunner)
}

func TestAProjectsSessionsAreFoundInEachHostsFolder(t *testing.T) {
	home, project := t.TempDir(), paths.Real(paths.Clean(t.TempDir()))
	for name, folder := range map[string]string{
		"claude": ".claude/projects/p", "codex": "moved/sessions/2026", "codex-poll": "moved/archived_sessions", "dsh": ".dsh/sessions/p/s",
		"pi": ".pi/agent/sessions/p", "copilot": ".copilot/session-state/s",
	} {
		write(t, filepath.Join(home, folder, "in.jsonl"), strings.ReplaceAll(sample(t, name), "/home/user/project", project+"/sub"))
		write(t, filepath.Join(home, folder, "out.jsonl"), strings.ReplaceAll(sample(t, name), "/home/user/project", project+"-other"))
	}
	variables := settings.Variables{"HOME": home, "USERPROFILE": home, "CODEX_HOME": filepath.Join(home, "moved")}
	logs, err := new(Reader).Discover(project, variables)
	if err != nil || len(logs) != 6 || slices.ContainsFunc(logs, func(log *Log) bool { return filepath.Base(log.Paths[0]) != "in.jsonl" }) {
		t.Error(logs, err)
	}
	if _, err := new(Reader).Discover(project+"/new", variables); err == nil || !strings.Contains(err.Error(), "session-state") {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	for name := range outlines {
		f.Add([]byte(sample(f, name)))
	}
	f.Add([]byte(withoutRecords(sample(f, "codex-code"))))
	f.Add([]byte("\x28\xb5\x2f\xfd\x00"))
	f.Fuzz(func(t *testing.T, content []byte) {
		b := new(Reader).newBuilder(&Session{}, "log")
		_ = b.read(bytes.NewReader(content), func() bool { return false })
		if !slices.IsSortedFunc(b.items, func(a, b Item) int { return a.Time.Compare(b.Time) }) {
			t.Error("time runs backwards")
		}
	})
}
