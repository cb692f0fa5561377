package git

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
)

// openOften lets the stamps settle, and then opens the repository until it is kept.
func (s *scratch) openOften() (r *Repository, status *Status) {
	time.Sleep(2 * stamp.FineStep)
	for range 3 {
		r = s.open()
		status, _ = r.Status(s.t.Context(), "")
	}
	return r, status
}

func TestAKeptRepositoryFollowsEveryConfigurationFile(t *testing.T) {
	for name, c := range map[string]struct{ includer, include, file string }{
		"the repository's":   {file: ".git/config"},
		"a worktree's":       {".git/config", "[core]\nrepositoryFormatVersion = 1\n[extensions]\nworktreeConfig = true", ".git/config.worktree"},
		"the user's":         {file: "../.gitconfig"},
		"the user's other":   {file: "../.config/git/config"},
		"the user's include": {"../.gitconfig", "[include]\npath = more", "../more"},
		"a conditional one":  {"../.gitconfig", "[includeIf \"gitdir:**/project/\"]\npath = ~/more", "../more"},
		"one past a link":    {"../.gitconfig", "[include]\npath = link/../more", "more"},
		"an untrusted one":   {".git/config", "[include]\npath = ../more", "more"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			if c.includer != "" {
				s.write(c.includer, c.include+"\n")
			}
			s.openOften()
			for _, want := range []string{"current", "nothing"} {
				s.write(c.file, "[push]\ndefault = "+want+"\n")
				first := s.open()
				if later, _ := s.openOften(); first.Config.Get("push.default") != want || later.Config.Get("push.default") != want {
					t.Errorf("push.default is not %s in %v and %v", want, first.Config, later.Config)
				}
			}
		})
	}
}

func TestAKeptIndexFollowsGit(t *testing.T) {
	s := newScratch(t)
	for _, step := range []struct {
		command string
		entries int
		frozen  bool
	}{{"status", 0, false}, {"add src", 1, false}, {"update-index --assume-unchanged src/a", 1, true}, {"rm -qf --cached src/a", 0, false}} {
		s.git(strings.Fields(step.command)...)
		_, status := s.openOften()
		if len(status.Index) != step.entries || status.Dirty["src/a"].Frozen != step.frozen {
			t.Errorf("after git %s: %v and %+v", step.command, status.Index, status.Dirty["src/a"])
		}
	}
}

func TestAKeptRepositoryCannotBeLedToAFilterOfItsOwn(t *testing.T) {
	s := newScratch(t)
	s.write(".gitattributes", "* filter=own")
	s.git("add", ".")
	s.openOften()
	// To git this folder is not the same as ".".
	const other = ". "
	if err := os.CopyFS(s.home+"/copy", os.DirFS(s.top+"/.git")); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(s.home+"/copy", s.top+"/.git/"+other); err != nil {
		t.Fatal(err)
	}
	s.write(".git/"+other+"/config", "[filter \"own\"]\nclean = touch ../ran\n")
	s.write(".git/commondir", other)
	s.write("src/a", "b\n")
	if _, status := s.openOften(); status == nil || paths.Exists(s.home+"/ran") {
		t.Errorf("the filter ran, or there is no status: %v", status)
	}
}
