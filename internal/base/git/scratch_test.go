package git

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

// scratch is a home with a repository in it.
type scratch struct {
	t         *testing.T
	home, top string
}

func newScratch(t *testing.T, initFlags ...string) *scratch {
	if _, err := exec.LookPath("git"); runtime.GOOS == "windows" || (err != nil && os.Getenv("CI") == "") {
		t.Skip("it needs git and run bits")
	}
	s := &scratch{t: t, home: paths.Real(t.TempDir())}
	s.top = s.home + "/project"
	s.write("src/a", "a\n")
	if err := os.Symlink("project/src", s.home+"/link"); err != nil {
		t.Fatal(err)
	}
	s.git(append([]string{"init", "-q", "--template="}, initFlags...)...)
	return s
}

func (s *scratch) write(name, text string) {
	file := filepath.Join(s.top, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
		s.t.Fatal(err)
	}
}

func (s *scratch) git(arguments ...string) {
	command := exec.CommandContext(s.t.Context(), "git", arguments...)
	command.Dir, command.Env = s.top, []string{"HOME=" + s.home, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	if output, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("git %s: %s", arguments, output)
	}
}

func (s *scratch) open() *Repository {
	r, err := Open(s.t.Context(), s.top, settings.Variables{"HOME": s.home, "GIT_CONFIG_NOSYSTEM": "1"})
	if err != nil {
		s.t.Fatal(err)
	}
	return r
}
