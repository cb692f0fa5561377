package githook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

// place is where git looks for a project's hook.
type place struct {
	repository *git.Repository
	hook       string
	// project is its folder from the top of the work tree.
	project string
}

func locate(ctx context.Context, target hosts.Target) (*place, error) {
	repository, err := git.Open(ctx, target.Root, target.Variables)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, fmt.Errorf("%s is in no git repository, or git is not installed", target.Root)
	}
	if err != nil {
		return nil, err
	}
	project, _ := paths.Rel(repository.Top, target.Root)
	p := &place{repository: repository, hook: paths.Join(repository.HooksDir(), hookName), project: project}
	// pre-commit moves the hook that it finds to this name, and goes on running it.
	if moved := p.hook + ".legacy"; p.manager() != nil && projectsOf(read(moved)) != nil {
		p.hook = moved
	}
	return p, nil
}

func (p *place) earlier() string { return paths.Join(paths.Dir(p.hook), earlierName) }

func (p *place) script(projects []string) string {
	return script(p.program(), read(p.earlier()), projects) + addedTo(read(p.hook))
}

// read gives "" for what is absent, or too large for a script.
func read(file string) string {
	text, _ := textfile.Read(file, 1<<20)
	return text
}

func isThere(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// caller gives the file that makes git call skillgate; "" if none does.
func (p *place) caller() string {
	files := []string{p.hook}
	if m := p.manager(); m != nil {
		files = p.settings(m)
	}
	call := regexp.MustCompile(`(?m)^[^#\n]*skillgate"?(-| )hook git\b`)
	for _, file := range files {
		if call.MatchString(read(file)) {
			return file
		}
	}
	return ""
}

// Install makes git call skillgate, and gives the files that it changed. Where the user must do that, the error says how.
func Install(ctx context.Context, target hosts.Target) (changed []string, err error) {
	p, err := locate(ctx, target)
	if err != nil {
		return nil, err
	}
	projects := projectsOf(read(p.hook))
	if projects == nil && p.caller() != "" {
		return nil, nil
	}
	if !slices.Contains(projects, p.project) {
		err = p.refusal(ctx)
	}
	if err != nil {
		return nil, err
	}
	if projects == nil && isThere(p.hook) {
		err = p.setAside()
		if err != nil {
			return nil, err
		}
		changed = append(changed, p.earlier())
	}
	projects = slices.Compact(slices.Sorted(slices.Values(append(projects, p.project))))
	text := p.script(projects)
	if text == read(p.hook) && isRunnable(p.hook) {
		return nil, nil
	}
	err = textfile.Replace(p.hook, []byte(text), 0o755)
	if err != nil {
		return changed, err
	}
	return append(changed, p.hook), os.Chmod(p.hook, 0o755)
}

// refusal says why the hook may not be written; nil if it may.
func (p *place) refusal(ctx context.Context) error {
	if dir := paths.Dir(p.hook); paths.Exists(dir) && !paths.IsDir(dir) {
		return fmt.Errorf("git looks for hooks in %s, which is no folder; unset core.hooksPath", dir)
	}
	if m := p.manager(); m != nil {
		return p.recipe(m.name+" generates "+p.hook, p.settings(m)[0], m.recipe)
	}
	committed, err := p.isCommitted(ctx)
	if committed {
		return p.recipe("the pre-push hook is committed", p.hook, shellRecipe)
	}
	return err
}

func (p *place) setAside() error {
	if isThere(p.earlier()) {
		return fmt.Errorf("%s has replaced skillgate's hook, and %s is the one before that; remove one of them", p.hook, p.earlier())
	}
	return os.Rename(p.hook, p.earlier())
}

// inWorkTree gives the hook's path there, if git could commit it.
func (p *place) inWorkTree() (string, bool) {
	hook := paths.RealEntry(p.hook)
	rel, inside := paths.Rel(p.repository.Top, hook)
	_, isGits := paths.Rel(p.repository.Common, hook)
	return rel, inside && !isGits
}

func (p *place) isCommitted(ctx context.Context) (bool, error) {
	rel, inside := p.inWorkTree()
	if !inside {
		return false, nil
	}
	tracked, err := p.repository.Tracked(ctx)
	return slices.Contains(tracked, rel), err
}

// program keeps a path of this machine out of a file that a team may commit.
func (p *place) program() string {
	_, shared := p.inWorkTree()
	self, err := os.Executable()
	if shared || err != nil {
		return "skillgate"
	}
	return filepath.ToSlash(self)
}

func isRunnable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}

// Uninstall undoes Install, and gives the files that it changed.
func Uninstall(ctx context.Context, target hosts.Target) ([]string, error) {
	p, err := locate(ctx, target)
	if err != nil {
		return nil, err
	}
	projects := projectsOf(read(p.hook))
	if file := p.caller(); projects == nil && file != "" {
		return nil, fmt.Errorf("skillgate did not write %s; take `skillgate hook git` out of it yourself", file)
	}
	others := slices.DeleteFunc(slices.Clone(projects), func(project string) bool { return project == p.project })
	switch {
	case len(others) == len(projects):
		return nil, nil
	case len(others) > 0:
		err = textfile.Replace(p.hook, []byte(p.script(others)), 0o755)
	case strings.TrimSpace(addedTo(read(p.hook))) != "":
		err = fmt.Errorf("%s ends with lines that skillgate did not write; move them to %s first", p.hook, p.earlier())
	case isThere(p.earlier()):
		err = os.Rename(p.earlier(), p.hook)
	default:
		err = os.Remove(p.hook)
	}
	if err != nil {
		return nil, err
	}
	return []string{p.hook}, nil
}

// Inspect gives the file that makes git call skillgate for the project, or "", and what keeps it from working. It runs no hook.
func Inspect(ctx context.Context, target hosts.Target) (file string, problems []hosts.Problem) {
	p, err := locate(ctx, target)
	if err != nil {
		return "", nil
	}
	const again = "Run `skillgate init --git`."
	file = p.caller()
	projects := projectsOf(read(p.hook))
	_, notOnPath := exec.LookPath("skillgate")
	switch usual := paths.Join(p.repository.Common, "hooks/"+hookName); {
	case file == "" && projectsOf(read(usual)) != nil:
		return "", []hosts.Problem{{What: "git does not run " + usual + ", since core.hooksPath names another folder.", Cure: again}}
	case file == "" || (projects != nil && !slices.Contains(projects, p.project)):
		return "", nil
	case !isRunnable(p.hook):
		return file, []hosts.Problem{{What: "git does not run " + p.hook + ", since it is not executable.", Cure: "Give it the run bit with `chmod +x`."}}
	case notOnPath != nil && read(p.hook) != p.script(projects), notOnPath != nil && p.program() == "skillgate":
		return file, []hosts.Problem{{What: file + " cannot find this skillgate.", Cure: "Put skillgate on the PATH."}}
	}
	return file, nil
}
