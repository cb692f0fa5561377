package authoring

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// EventOf gives the event that an example describes, without its session and folder.
func EventOf(example policy.Example) (event.Event, error) {
	var events []event.Event
	add := func(given bool, tool event.Tool) {
		if given {
			tool.Input = example.Input
			events = append(events, event.Event{Event: event.ToolBefore, Tool: &tool})
		}
	}
	command := example.Command
	if example.Message != "" {
		command = cmp.Or(command, "git commit") + " -m " + shell.QuoteWord(example.Message)
	}
	written := event.Change{Path: example.Write, Content: example.Content, Old: example.Old, New: example.New}
	add(command != "", event.Tool{Kind: event.KindShell, Name: "Bash", Command: command, Dialect: example.Dialect})
	add(example.Read != "", event.Tool{Kind: event.KindRead, Name: "Read", Path: example.Read})
	add(example.Write != "", event.Tool{Kind: event.KindWrite, Name: "Write", Changes: []event.Change{written}})
	add(example.Tool != "", event.Tool{Kind: event.KindOther, Name: example.Tool})
	add(example.Start != "", event.Tool{Kind: event.KindAgent, Name: "Agent", Type: example.Start})
	if example.Finish {
		events = append(events, event.Event{Event: event.Answer})
	}
	switch {
	case len(events) != 1:
		return event.Event{}, errors.New("give one of a command, a read, a write, a tool, a start and a finish")
	case example.Write == "" && written != (event.Change{}):
		return event.Event{}, errors.New("content, old and new belong to a write")
	case (example.Old == nil) != (example.New == nil) || (example.Old != nil && example.Content != nil):
		return event.Event{}, errors.New("give a write its content, or else both old and new")
	case example.Input != nil && json.Unmarshal(example.Input, &map[string]json.RawMessage{}) != nil:
		return event.Event{}, fmt.Errorf("a tool's arguments must be a JSON object, and %.100s is none", example.Input)
	}
	if example.Agent != "" {
		events[0].Agent = &event.Agent{ID: "tried", Type: example.Agent}
	}
	return events[0], nil
}

func describeExample(example policy.Example) string {
	encoded, _ := json.Marshal(example) // It was decoded from JSON.
	if encoded[0] == '"' {
		return "`" + example.Command + "`"
	}
	return fmt.Sprintf("%.200s", encoded)
}

// tryExample decides on an example under its rule alone, without the rule's requirements.
func (p Project) tryExample(ctx context.Context, parsed *policy.Policy, position int, example policy.Example) (*core.Outcome, error) {
	tried, err := EventOf(example)
	if err != nil {
		return nil, err
	}
	alone := parsed.Alone(position, "require", "examples", "mode")
	hasState := example.Files != nil || example.Changes != nil || example.Branch != "" || example.Finish
	if !hasState && !parsed.Rules[position].DependsOnState() {
		tried.Cwd = p.Root
		return p.decide(ctx, alone, tried, true)
	}
	return p.inScratch(ctx, alone, example, tried)
}

// inScratch decides in a repository of its own, so that the verdict does not depend on the state of the project's.
func (p Project) inScratch(ctx context.Context, policyText []byte, example policy.Example, tried event.Event) (*core.Outcome, error) {
	dir, err := os.MkdirTemp("", "skillgate-example")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	memory, err := store.OpenMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	p.Root = paths.Real(paths.Clean(dir))
	p.Engine, err = core.New(memory, time.Now)
	if err != nil {
		return nil, err
	}
	// The folder makes it a root, also where the temporary folder lies in some project.
	repository := &scratch{ctx: ctx, dir: dir, err: os.Mkdir(filepath.Join(dir, policy.FolderName), 0o755)}
	repository.start(example)
	for _, earlier := range turnBefore(example) {
		earlier.Cwd = p.Root
		_, err = p.decide(ctx, policyText, earlier, false)
		repository.err = cmp.Or(repository.err, err)
	}
	repository.change(example, tried)
	if repository.err != nil {
		return nil, repository.err
	}
	tried.Cwd = p.Root
	return p.decide(ctx, policyText, tried, true)
}

// turnBefore gives the events that make an example's changes the agent's own, if it is a finish.
func turnBefore(example policy.Example) []event.Event {
	if !example.Finish {
		return nil
	}
	call := event.Event{Event: event.ToolBefore, Tool: &event.Tool{Kind: event.KindShell, Command: "./change"}}
	if example.Agent != "" {
		call.Agent = &event.Agent{ID: "tried", Type: example.Agent}
	}
	return []event.Event{{Event: event.Prompt}, call}
}

// scratch is a repository that is being set up. After its first error it does nothing.
type scratch struct {
	ctx context.Context //nolint:containedctx // It lives for one call.
	dir string
	err error
}

func (s *scratch) git(arguments ...string) {
	if s.err != nil {
		return
	}
	command := exec.CommandContext(s.ctx, "git", append([]string{"-c", "user.name=skillgate", "-c", "user.email=skillgate@example.com"}, arguments...)...)
	command.Dir = s.dir
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	output, err := command.CombinedOutput()
	if err != nil {
		s.err = fmt.Errorf("git %s failed in the example's repository: %s", arguments[0], cmp.Or(strings.TrimSpace(string(output)), err.Error()))
	}
}

// write deletes the file for nil.
func (s *scratch) write(name string, content *string) {
	// A policy may be anybody's, and git runs what its own folder tells it to.
	isGits := slices.ContainsFunc(strings.Split(paths.Slashes(name), "/"), func(part string) bool {
		return strings.EqualFold(strings.TrimRight(part, ". "), ".git") || strings.Contains(part, "~")
	})
	path := filepath.Join(s.dir, name)
	switch {
	case s.err != nil:
	case !filepath.IsLocal(name) || isGits:
		s.err = fmt.Errorf("%q must be a path in the project, and not in .git", name)
	case content == nil:
		s.err = os.Remove(path)
	default:
		s.err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(*content), 0o644))
	}
}

// start makes a main branch that a remote has, and any other branch with one commit more.
func (s *scratch) start(example policy.Example) {
	s.git("init", "--quiet", "--template=", "--initial-branch=main")
	for _, name := range slices.Sorted(maps.Keys(example.Files)) {
		s.write(name, new(example.Files[name]))
	}
	s.git("add", "--all")
	s.git("commit", "--quiet", "--allow-empty", "--message=Start")
	s.git("remote", "add", "origin", "https://example.com/origin.git")
	s.git("update-ref", "refs/remotes/origin/main", "HEAD")
	if example.Branch != "" && example.Branch != "main" {
		s.git("switch", "--quiet", "--create="+example.Branch)
		s.git("commit", "--quiet", "--allow-empty", "--message=Branch")
	}
}

var gitStep = regexp.MustCompile(`\bgit\b.*?\s(add|commit|push)\b`)

// change stages the changes for a line that starts at the commit, and commits them for one that starts at the push.
func (s *scratch) change(example policy.Example, tried event.Event) {
	for _, name := range slices.Sorted(maps.Keys(example.Changes)) {
		s.write(name, example.Changes[name])
	}
	if tried.Tool == nil {
		return
	}
	first := gitStep.FindStringSubmatch(tried.Tool.Command)
	if first == nil || first[1] == "add" {
		return
	}
	s.git("add", "--all")
	if first[1] == "push" {
		s.git("commit", "--quiet", "--allow-empty", "--message=Change")
	}
}
