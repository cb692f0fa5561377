//go:build unix

// Package growth measures how a decision's time and memory grow with the size of what it is given.
package growth

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/internal/base/frontmatter"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const tested = `{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make check", "unchanged": ["**/*.go"], "outputIncludes": "PASS"}]}`

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func writeFiles(b *testing.B, dir string, files map[string]string) {
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
			b.Fatal(err)
		}
	}
}

// shellCalls times a command and its result, in a project with these files.
func shellCalls(b *testing.B, command, output string, files map[string]string) {
	dir := b.TempDir()
	writeFiles(b, dir, files)
	e, err := engine.Open(b.Context(), engine.Options{Project: fstest.MapFS{policy.FileName: {Data: []byte(`{"version": 1, "rules": [` + tested + `]}`)}}})
	if err != nil {
		b.Fatal(err)
	}
	defer e.Close()
	call := func() {
		for _, name := range []engine.EventName{engine.ToolBefore, engine.ToolAfter} {
			event := engine.Event{Event: name, Session: "s", Cwd: dir, Tool: &engine.Tool{Kind: engine.KindShell, Command: command}, Result: &engine.Result{OK: new(true), Output: output}}
			if decision := e.Decide(b.Context(), event); decision.Effect != engine.Allow {
				b.Fatalf("%+v", decision)
			}
		}
	}
	call()
	measure(b, call)
}

// measure also reports the processor's time, which a busy machine distorts less than the clock's.
func measure(b *testing.B, work func()) {
	used := func() int64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail with these arguments.
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	before := used()
	for b.Loop() {
		work()
	}
	b.ReportMetric(float64(used()-before)/float64(b.N), "cpu-ns/op")
}

var subjects = []struct {
	name  string
	usual int
	run   func(b *testing.B, n int)
}{
	{"calls", 20, func(b *testing.B, n int) { shellCalls(b, numbered("git add f%d && ", n)+"true", "", nil) }},
	{"nesting", 5, func(b *testing.B, n int) {
		shellCalls(b, strings.Repeat("( cd . && ", n)+"ls"+strings.Repeat(" )", n), "", nil)
	}},
	{"script-lines", 200, func(b *testing.B, n int) {
		shellCalls(b, "sh run.sh", "", map[string]string{"run.sh": numbered("tool --in a > out%d.txt\n", n)})
	}},
	{"python-lines", 1000, func(b *testing.B, n int) {
		shellCalls(b, "python run.py", "", map[string]string{"run.py": numbered("print(os.path.join('a', '%d'))\n", n)})
	}},
	{"here-document-lines", 1000, func(b *testing.B, n int) {
		shellCalls(b, "cat > a.txt <<'END'\n"+numbered("line %d, which speaks of a token\n", n)+"END", "", nil)
	}},
	{"output-lines", 10_000, func(b *testing.B, n int) { shellCalls(b, "make check", numbered("test %d ran\n", n)+"PASS", nil) }},
	{"tree-files", 500, func(b *testing.B, n int) {
		files := map[string]string{}
		for i := range n {
			files[fmt.Sprintf("f%d.go", i)] = "package a\n"
		}
		shellCalls(b, "make check", "PASS", files)
	}},
	{"policy-rules", 20, func(b *testing.B, n int) {
		text := []byte(`{"version": 1, "rules": [` + numbered(`{"id": "r%[1]d", "when": {"command": ["tool%[1]d run"], "write": ["d%[1]d/**"]}},`+"\n", n) + `]}`)
		measure(b, func() {
			if parsed, problems := policy.Parse(text, policy.FileName, ""); parsed == nil {
				b.Fatal(problems)
			}
		})
	}},
	{"front-matter-keys", 20, func(b *testing.B, n int) {
		text := "---\nname: a\n" + numbered("key%d: some value\n", n) + "---\nBody.\n"
		measure(b, func() {
			if frontmatter.Read(text).Text("name") != "a" {
				b.Fatal("the name was not read")
			}
		})
	}},
}

func BenchmarkGrowth(b *testing.B) {
	for _, subject := range subjects {
		for _, n := range []int{subject.usual, 10 * subject.usual} {
			b.Run(fmt.Sprintf("%s/%d", subject.name, n), func(b *testing.B) {
				b.ReportAllocs()
				subject.run(b, n)
			})
		}
	}
}
