package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
)

// The engine's repository has nothing to push or to commit, which must not excuse what was written elsewhere.
func TestALostWriteEndsThePassInGit(t *testing.T) {
	layer := policyOf(`{"version": 1, "rules": [
		{"id": "tested", "when": {"command": ["git push", "git commit"]}, "require": [{"passed": "make check", "unchanged": ["*.go"]}]}]}`)
	now := time.Now()
	r := newRuntime(t, engine.Options{System: layer, Clock: func() time.Time { return now }}, engine.Host{})
	check(t, os.WriteFile(filepath.Join(r.dir, "main.go"), []byte("package main"), 0o600))
	remote := t.TempDir()
	for _, words := range [][]string{
		{"init", "-q", "--bare", remote}, {"init", "-q"}, {"add", "-A"}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "start"},
		{"remote", "add", "origin", remote}, {"push", "-qu", "origin", "HEAD"},
	} {
		git := exec.CommandContext(t.Context(), "git", words...)
		git.Dir = r.dir
		git.Env = []string{"HOME=" + remote, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
		check(t, git.Run())
	}
	r.call(write("fs_write", "main.go", "package first"), engine.Allow, "")
	r.call(shell("git push"), engine.Deny, "has not passed yet")
	for _, change := range []engine.Tool{write("fs_write", "main.go", "package second"), shell("echo '// more' >> main.go")} {
		r.call(shell("make check"), engine.Allow, "")
		r.call(shell("git push"), engine.Allow, "")
		r.call(change, engine.Allow, "")
		r.call(shell("git push"), engine.Deny, "main.go changed after `make check` passed")
		r.call(shell("git commit -am more"), engine.Deny, "does not show")
	}
	r.call(shell("make check && git commit -am more && git push"), engine.Allow, "")
	r.call(shell("git push"), engine.Allow, "")
	r.replaysExactly()
}

func TestACheckProvesNothingOfAWriteThatWasLostWhileItRan(t *testing.T) {
	layer := policyOf(`{"version": 1, "rules": [{"id": "tested", "when": {"tool": ["deploy"]}, "require": [{"passed": "make check", "unchanged": ["*.go"]}]}]}`)
	r := newRuntime(t, engine.Options{System: layer}, engine.Host{})
	run := r.before(shell("make check"))
	r.Decide(t.Context(), run)
	r.call(write("fs_write", "main.go", "package main"), engine.Allow, "")
	run.Event = engine.ToolAfter
	run.Result = &engine.Result{OK: new(true)}
	r.Decide(t.Context(), run)
	r.call(other("deploy"), engine.Deny, "does not show")
	r.call(shell("make check"), engine.Allow, "")
	r.call(other("deploy"), engine.Allow, "")
}
