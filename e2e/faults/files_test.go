//go:build faults && linux

package faults

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var oddFiles = map[string]func(path string) error{
	"FIFO":   func(path string) error { return syscall.Mkfifo(path, 0o600) },
	"device": func(path string) error { return os.Symlink("/dev/zero", path) },
	"loop":   func(path string) error { return os.Symlink(filepath.Base(path), path) },
}

const pinning = `{"version": 1, "actions": [{"command": "fit", "rulings": [], "assertions": [],
	"files": [{"path": "rows.csv", "role": "input", "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}],
	"estimates": {"wallSeconds": 0, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}}]}`

// None of these may wait for the deadline: each gets the verdict of its own rule.
func TestOddThingsWhereAFileIsExpected(t *testing.T) {
	for kind, create := range oddFiles {
		for _, c := range []struct {
			path, line string
			denied     bool
			says       string
		}{
			{".skillgate/policy.json", "ls", true, "policy.invalid"},
			{".skillgate/own.rego", "ls", true, "policy.invalid"},
			{"../.config/skillgate", "ls", true, "policy.invalid"},
			{"../state/skillgate.db", "ls", true, "skillgate.db"},
			{"rows.csv", "fit", true, "action.pin"},
			{"guide.md", "psql", true, "rule.guide"},
			{"odd.go", "make check && git push", false, ""},
			{".gitignore", "make check", false, ""},
			{".git", "cd sub; make check; git push", true, "rule.tested"},
			{"run.sh", "sh run.sh; ./run.sh; cat run.sh | python; cat run.sh/* >> run.sh; cp run.sh b", false, ""},
			{".claude/skills/pdf/SKILL.md", "pdftotext a.pdf; git push", true, "rule.tested"},
		} {
			t.Run(kind+" as "+c.path, func(t *testing.T) {
				r := newRig(t, inProcess)
				r.deadline = 20 * time.Second
				r.write("sub/a", "")
				if c.line == "fit" {
					r.write(".skillgate/policy.json", pinning)
				}
				path := filepath.Join(r.project, c.path)
				r.must(os.MkdirAll(filepath.Dir(path), 0o755))
				_ = os.Remove(path)
				r.must(create(path))
				r.want(r.before("a", c.line), c.denied, c.says)
			})
		}
	}
}

func TestLargeOrdinaryCallsWork(t *testing.T) {
	const line = "a line of an ordinary file, with a token in it: id=12345\n"
	text := func(size int) string { return strings.Repeat(line, size/len(line)) }
	onBothPaths(t, func(_ *testing.T, r *rig) {
		r.want(r.call("a", "Write", map[string]string{"file_path": r.project + "/big.txt", "content": text(5 << 20)}, false, ""), false, "")
		r.want(r.before("b", "cat > big.txt <<'END'\n"+text(5<<20)+"END"), false, "")
		r.want(r.before("c", "make check"), false, "")
		r.want(r.call("c", "Bash", map[string]string{"command": "make check"}, true, text(20<<20)), false, "")
		r.want(r.before("d", "git push"), false, "")
	})
}
