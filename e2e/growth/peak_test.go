//go:build linux

package growth

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/engine"
)

const (
	mebibyte = 1 << 20
	// maxPeak is the promise of docs/limits.md.
	maxPeak = 500e6
)

// shape is a command that is costly in one way. It is only ever judged, never run.
type shape struct {
	name, dialect string
	// make gives the command and the project's files for a size, which is roughly in bytes.
	make func(size int) (string, map[string]string)
	// judged is a size at which it must not be refused.
	judged int
}

func filled(start, piece, end string) func(int) (string, map[string]string) {
	return func(size int) (string, map[string]string) { return start + fill(piece, size) + end, nil }
}

func inFile(command, name, piece string) func(int) (string, map[string]string) {
	return func(size int) (string, map[string]string) { return command, map[string]string{name: fill(piece, size)} }
}

// fill numbers the pieces that have a place for it.
func fill(piece string, size int) string {
	if strings.Contains(piece, "%[1]d") {
		return numbered(piece, size/len(piece))
	}
	return strings.Repeat(piece, size/len(piece))
}

var longValue = "x='" + strings.Repeat("a ", 30_000) + "'; "

var shapes = []shape{
	{name: "words", make: filled("echo", " a", "")},
	{name: "operands", make: filled("tool", " a%[1]d", "")},
	{name: "check-words", make: filled("go test", " -a%[1]d", "")},
	{name: "statements", make: filled("", "a;", "")},
	{name: "chain", make: filled("while a; do ", "git add f%[1]d && ", "git push; done")},
	{name: "pipes", make: filled("", "a|", "a")},
	{name: "redirections", make: filled("a", " >f%[1]d", "")},
	{name: "deletes", make: filled("rm -r", " d/%[1]d", "")},
	{name: "one-word", make: filled("echo '", "some text ", "' > a.txt"), judged: 5 * mebibyte},
	{name: "escaped-text", make: filled("tool '", "<\x01", "'")},
	{name: "letters", make: filled("ls -", "a", "")},
	{name: "wrappers", make: filled(strings.Repeat("sudo ", 150)+"a", " b", "")},
	{name: "here-document", make: filled("cat > a.txt <<'E'\n", "a; a | a $a(a) <b>\n", "E"), judged: 5 * mebibyte},
	{name: "here-document-variables", make: filled("cat > a.txt <<E\n", "one line of a page, with a $variable in it and more words\n", "E"), judged: 5 * mebibyte},
	{name: "here-documents", make: filled("", "a <<E\nE\n", "")},
	{name: "arithmetic", make: filled("echo $((", "1+", "1))")},
	{name: "variables", make: filled(longValue+"echo ", "$x", "")},
	{name: "exports", make: filled(numbered("export A%d="+strings.Repeat("a", 250)+"; ", 60), "go test;", "")},
	{name: "braces", make: filled("echo {1..1000}", "a", "")},
	{name: "many-braces", make: filled("echo", " "+strings.Repeat("{a,b}", 1000), "")},
	{name: "printf", make: filled("printf '", "%999s", "' a > f")},
	{name: "doubled-files", make: filled("echo aaaaaaaa > f; "+strings.Repeat("cat f f > g; cp g f; ", 19), "cat f f > h%[1]d;", "")},
	{name: "folders", make: filled("", "cd aaaaaaaaaaaaaaaa;", "")},
	{name: "no-syntax", make: filled(") ", "a ", "")},
	{name: "powershell-words", dialect: "powershell", make: filled("echo", " a", "")},
	{name: "powershell-variables", dialect: "powershell", make: filled("$"+longValue+`echo "`, "$x", `"`)},
	{name: "powershell-brackets", dialect: "powershell", make: filled(strings.Repeat("a (", 150)+"'", "a", "'"+strings.Repeat(")", 150))},
	{name: "powershell-text", dialect: "powershell", make: filled("@'\n", "some text\n", "'@ | Set-Content a.txt"), judged: 5 * mebibyte},
	{name: "cmd", dialect: "cmd", make: filled("echo", " a", "")},
	{name: "python-signs", make: filled("python - <<'E'\nx = [", "1,", "]\nE")},
	{name: "python-values", make: filled("python - <<'E'\na = 'aaaaaaaa'\n"+strings.Repeat("a = a + a\n", 17), "b%[1]d = a + 'b'\n", "E")},
	{name: "python-text", make: filled("python - <<'E'\nopen('a.txt', 'w').write('''", "some text\n", "''')\nE"), judged: 5 * mebibyte},
	{name: "patch", make: filled("git apply <<'E'\n--- /dev/null\n+++ b/a\n@@ -0,0 +1,9999999 @@\n", "+\n", "E")},
	{name: "sed", make: inFile("sed -i 's/a/bb/g' f", "f", "a")},
	{name: "script", make: inFile("sh a.sh", "a.sh", "tool --in a > out%[1]d.txt\n"), judged: 15 * mebibyte},
	{name: "scripts-in-scripts", make: func(size int) (string, map[string]string) {
		files := map[string]string{}
		for i := range 100 {
			files[fmt.Sprint(i, ".sh")] = fmt.Sprintf("sh %d.sh\n", i+1) + fill("a=1;", size/16)
		}
		return "sh 0.sh", files
	}},
	{name: "sourced", make: inFile("source a.env; tool $A1", "a.env", "A%[1]d=value%[1]d\n")},
	{name: "script-in-loops", judged: 64 << 10, make: inFile("for a in "+numbered("%d ", 30)+"; do for b in "+numbered("%d ", 30)+"; do python a.py $a $b; done; done",
		"a.py", "print(os.path.join('a', sys.argv[1], '%[1]d'))\n")},
}

var sizes = []int{64 << 10, 160 << 10, 400 << 10, mebibyte, 2 * mebibyte, 5 * mebibyte, 15 * mebibyte}

// BenchmarkPeak has the real program judge each shape at each size until it refuses, and at the last, in a process of its own, and reports the most memory that it held.
func BenchmarkPeak(b *testing.B) {
	program := filepath.Join(b.TempDir(), "skillgate")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, "../../cmd/skillgate").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			var peak, seconds float64
			largest, isRefused := 0, false
			for _, size := range sizes {
				if isRefused && size != sizes[len(sizes)-1] {
					continue
				}
				held, taken, refusal := judge(b, program, s, size)
				peak, seconds = max(peak, held), max(seconds, taken)
				if isRefused = refusal != ""; !isRefused {
					largest = size
				} else if strings.Contains(refusal, "no decision within") {
					b.Logf("at %d bytes the deadline passed", size)
				} else if size <= s.judged || !strings.Contains(refusal, "past a limit") {
					b.Errorf("at %d bytes: %s", size, refusal)
				}
			}
			if peak > maxPeak {
				b.Errorf("it took %.0f MB", peak/1e6)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(peak/1e6, "peak-MB")
			b.ReportMetric(seconds, "cpu-s")
			b.ReportMetric(float64(largest>>10), "judged-KiB")
		})
	}
}

const peakPolicy = `{"version": 2, "use": ["git-safety", "honest-checks", "secrets", "system"], "rules": [` + tested + `]}`

// judge gives the reason if skillgate could not judge the command.
func judge(b *testing.B, program string, s shape, size int) (peak, seconds float64, refusal string) {
	command, files := s.make(size)
	home, project := b.TempDir(), b.TempDir()
	defer os.RemoveAll(home)
	defer os.RemoveAll(project)
	writeFiles(b, project, files)
	writeFiles(b, project, map[string]string{".skillgate/policy.json": peakPolicy})
	var event strings.Builder
	encoder := json.NewEncoder(&event)
	encoder.SetEscapeHTML(false)
	tool := &engine.Tool{Kind: engine.KindShell, Command: command, Dialect: cmp.Or(s.dialect, "bash")}
	if err := encoder.Encode(engine.Event{Event: engine.ToolBefore, Session: "s", Cwd: project, Tool: tool}); err != nil {
		b.Fatal(err)
	}
	// The cap keeps a fault from taking the machine's memory. GNU time starts the program, since a child's peak counts that of its parent.
	report := filepath.Join(home, "report")
	process := exec.CommandContext(b.Context(), "prlimit", "--data=2000000000", "/usr/bin/time", "--quiet", "--format=%M", "--output="+report, program, "decide")
	process.Env = []string{"HOME=" + home, "SKILLGATE_HOME=" + home, "SKILLGATE_DEADLINE_MS=30000"}
	process.Dir, process.Stdin = project, strings.NewReader(event.String())
	output, err := process.Output()
	var decision engine.Decision
	if json.Unmarshal(output, &decision) != nil {
		b.Fatalf("at %d bytes there is no decision: %v", size, err)
	}
	for _, finding := range decision.Findings {
		if finding.Rule == "engine.error" || finding.Rule == "event.invalid" || finding.Rule == "policy.invalid" {
			refusal = finding.Reason
		}
	}
	kibibytes, _ := os.ReadFile(report) // Without it, the number below is missing.
	peak, err = strconv.ParseFloat(strings.TrimSpace(string(kibibytes)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return peak * 1024, (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds(), refusal
}
