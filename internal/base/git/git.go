// Package git asks git for git's facts.
//
// It runs outside the host's sandbox, on a repository that may be anybody's. So git is kept from running anything that the
// repository's own configuration names, from fetching, and from writing to the repository.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
)

// ErrNoRepository says that a folder is in none, or that git is not installed.
var ErrNoRepository = errors.New("git cannot answer for this folder")

// Repository is one work tree, for the time of one decision and for one goroutine.
type Repository struct {
	// Top holds the .git. GitDir is the work tree's own git folder, and Common the one that all worktrees share.
	Top, GitDir, Common string
	// Bare says that Top is no work tree, though its .git leads to a repository.
	Bare   bool
	Config Config

	program, home string
	// userAttributes is where git looks for them unless core.attributesFile is set.
	userAttributes string
	environment    []string
	options        []string
}

// safeOptions outrank every configuration file.
var safeOptions = []string{
	"core.fsmonitor=false", "core.hooksPath=" + os.DevNull, "safe.bareRepository=explicit",
	// A scratch index must not leave a shared part in the repository, nor fail over line ends.
	"core.splitIndex=false", "core.safecrlf=false",
	// An edit that keeps a file's size and time must still show.
	"core.trustctime=true", "core.checkStat=default",
}

// Open finds the repository around a real folder. The variables say where the user's configuration is.
func Open(ctx context.Context, dir string, variables settings.Variables) (*Repository, error) {
	top, found := paths.FindUp(dir, ".git")
	if !found {
		return nil, ErrNoRepository
	}
	r := &Repository{Top: top, program: programOutside(top), home: variables.Home()}
	if r.program == "" {
		return nil, ErrNoRepository
	}
	r.GitDir, r.Common = Dirs(top)
	r.userAttributes = filepath.Join(variables.Folder("XDG_CONFIG_HOME", ".config"), "git", "attributes")
	r.environment = environment(r, variables)
	for _, option := range safeOptions {
		r.options = append(r.options, "-c", option)
	}
	key := strings.Join(slices.Concat([]string{r.program}, r.environment), "\x00")
	opened, err := repositories.Get(key, func(Repository) (stamp.Made[Repository], error) {
		files, err := r.load(ctx, variables)
		return stamp.Made[Repository]{Value: *r, Files: files}, err
	})
	if err != nil {
		return nil, err
	}
	return &opened, nil
}

// repositories spares two processes for as long as no configuration file changes.
var repositories stamp.Kept[Repository]

// load asks git whether this is a repository, and how it is configured. It gives the files on which the answers rest.
func (r *Repository) load(ctx context.Context, variables settings.Variables) (files []string, err error) {
	// Reading the configuration changes r, and need not wait for git's word that this is a repository.
	plain := *r
	var asking errgroup.Group
	asking.Go(func() error {
		_, err := plain.run(ctx, nil, "rev-parse", "--git-dir")
		return err
	})
	files, err = r.readConfig(ctx, variables)
	refusal := asking.Wait()
	if refusal != nil && ctx.Err() == nil {
		return nil, ErrNoRepository
	}
	r.Bare = r.GitDir == r.Common && r.Config.Bool("core.bare")
	return files, cmp.Or(refusal, err)
}

// searchPath is the PATH, or the system's usual folders when a host starts its hooks without one.
func searchPath() string {
	if path := os.Getenv("PATH"); path != "" || runtime.GOOS == "windows" {
		return path
	}
	return "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin"
}

// systemFiles gives the places of one of git's files for all users, which depend on how git was installed.
func (r *Repository) systemFiles(name string) []string {
	return []string{"/etc/" + name, paths.Join(paths.Clean(r.program), "../../etc/"+name)}
}

// isPlainPath reports whether a path in git's configuration leads where its text says. A .. after a link does not.
func isPlainPath(path string) bool {
	start, _, _ := strings.Cut(path, "/")
	return !strings.Contains(path, "..") && start != "%(prefix)" && (start == "~" || !strings.HasPrefix(start, "~"))
}

// programOutside finds git on the PATH, passing over folders such as the project's own node_modules/.bin.
func programOutside(top string) string {
	for _, dir := range filepath.SplitList(searchPath()) {
		if !filepath.IsAbs(dir) {
			continue
		}
		program, err := exec.LookPath(filepath.Join(dir, "git"))
		if err != nil {
			continue
		}
		if _, inside := paths.Rel(top, paths.Real(paths.Clean(dir))); !inside || top == "/" {
			return program
		}
	}
	return ""
}

func environment(r *Repository, variables settings.Variables) []string {
	all := []string{
		"GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + r.Top, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1",
		"PATH=" + searchPath(),
		// Git must read the configuration that is watched for changes, however it would read a commondir file.
		"GIT_COMMON_DIR=" + r.Common,
	}
	for _, name := range []string{"SYSTEMROOT", "TMPDIR", "TEMP"} {
		if value, set := os.LookupEnv(name); set {
			all = append(all, name+"="+value)
		}
	}
	for _, name := range settings.GitVariables {
		if value, set := variables[name]; set {
			all = append(all, name+"="+value)
		}
	}
	return all
}

func (r *Repository) command(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, r.program, slices.Concat(r.options, arguments)...)
	command.Dir, command.Env = r.Top, r.environment
	command.WaitDelay = time.Second // A filter may keep the output open.
	return command
}

// run gives what a command of git's prints.
func (r *Repository) run(ctx context.Context, stdin []byte, arguments ...string) (string, error) {
	command := r.command(ctx, arguments...)
	var stdout strings.Builder
	var stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if stdin != nil {
		command.Stdin = bytes.NewReader(stdin)
	}
	err := await(ctx, command)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", &Slow{Top: r.Top, Command: arguments[0]}
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		// Not wrapped: callers take the error of an absent file for a fact that is missing.
		return "", fmt.Errorf("git %s failed: %.300s", arguments[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return stdout.String(), nil
}

// await runs a command. It returns when the context ends, even if git cannot be killed or a child of it keeps the output open.
func await(ctx context.Context, command *exec.Cmd) error {
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		_ = command.Process.Kill() // The context's own kill might come after this process has left.
		return ctx.Err()
	}
}

// Slow is the error of a command of git's that the deadline ended.
type Slow struct {
	Top, Command string
	// Index lists the index, if git got so far.
	Index []Entry
}

func (s *Slow) Error() string {
	return fmt.Sprintf("`git %s` did not answer in time in %s", s.Command, s.Top)
}

func (s *Slow) Unwrap() error { return context.DeadlineExceeded }

// Cure is a step that is likely to help: a status of the user's own also brings git's index up to date.
func (s *Slow) Cure() string {
	return "Run `git status` there and let it finish, and add any large folder that it lists and that no check reads to .gitignore"
}

// records splits what a command printed with -z.
func records(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}

// limited restricts a command to a folder, which is "" or ends in a slash.
func limited(folder string, arguments ...string) []string {
	if folder == "" {
		return arguments
	}
	return append(arguments, "--", folder)
}
