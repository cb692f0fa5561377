package git

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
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

func TestHashingWithoutGitGivesWhatGitWould(t *testing.T) {
	const upper = "[filter \"upper\"]\nclean = tr a-z A-Z\n"
	for name, c := range map[string]struct {
		init, setting string
		files         map[string]string
		needsGit      bool
	}{
		"plain":                  {},
		"SHA-256":                {init: "--object-format=sha256"},
		"no run bits":            {setting: "core.fileMode false"},
		"run bits in a word":     {setting: "core.fileMode off", needsGit: true},
		"line ends without a CR": {setting: "core.autocrlf true", files: map[string]string{".gitattributes": "* text eol=crlf ident"}},
		"line ends":              {setting: "core.autocrlf true", files: map[string]string{"src/a": "a\r\n"}, needsGit: true},
		"ident":                  {files: map[string]string{".gitattributes": "* ident", "src/a": "$Id: 1 $\n"}, needsGit: true},
		"an encoding":            {files: map[string]string{"src/.gitattributes": "a working-tree-encoding=ISO-8859-1", "src/a": "\xe9\n"}, needsGit: true},
		"a filter":               {files: map[string]string{".gitattributes": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter in info":       {files: map[string]string{".git/info/attributes": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter of the user":   {files: map[string]string{"../.config/git/attributes": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter elsewhere":     {setting: "core.attributesFile ~/mine", files: map[string]string{"../mine": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter beside":        {files: map[string]string{"media/.gitattributes": "* filter=upper", "../.gitconfig": upper}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t, strings.Fields(c.init)...)
			for name, text := range map[string]string{"empty": "", "binary": "\x00\xff", "new.sh": "b\n", "old.sh": "c\n", "was.sh": "d\n"} {
				s.write(name, text)
			}
			s.git("add", "--chmod=+x", "was.sh")
			s.git("add", "old.sh")
			if err := errors.Join(os.Chmod(s.top+"/new.sh", 0o700), os.Chmod(s.top+"/old.sh", 0o700)); err != nil {
				t.Fatal(err)
			}
			for name, text := range c.files {
				s.write(name, text)
			}
			if c.setting != "" {
				s.git(strings.Fields("config " + c.setting)...)
			}
			r := s.open()
			status, err := r.Status(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			files := append(status.Index, Entry{Path: "src/a"}, Entry{Path: "empty"}, Entry{Path: "binary"}, Entry{Path: "new.sh"})
			got, err := r.Hash(t.Context(), files)
			want, gitErr := r.hashInScratchIndex(t.Context(), files)
			if err != nil || gitErr != nil || len(want) != 6 || !maps.Equal(got, want) {
				t.Errorf("got %v (%v), and from git %v (%v)", got, err, want, gitErr)
			}
			if _, isPlain := r.hashPlain(t.Context(), files); isPlain == c.needsGit {
				t.Errorf("without git: %v", isPlain)
			}
		})
	}
}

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
