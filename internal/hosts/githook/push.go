// Package githook is the adapter for git's own pre-push hook, which sees the pushes that no command line shows.
package githook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Name stands where a host's would, on the command line and in the ledger.
const Name = "git"

// ReadPush takes the lines that git gives its hook. Deletions are left out, since they send nothing, and so are notes, which hold no files of the project.
func ReadPush(remote, lines string) (paper.ExactPush, error) {
	// The source is as it was typed, and may hold spaces: HEAD@{1 day ago}.
	form := regexp.MustCompile(`^(.+) ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})$`)
	push := paper.ExactPush{Remote: remote}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		line = strings.TrimSpace(line)
		fields := form.FindStringSubmatch(line)
		if fields == nil {
			return push, fmt.Errorf("git gives a pre-push hook lines of the form `LOCAL-REF ID REMOTE-REF ID`, not %.100q", line)
		}
		ref := paper.ExactRef{Source: fields[1], Object: object(fields[2]), Destination: fields[3], Had: object(fields[4])}
		if ref.Object != "" && !strings.HasPrefix(ref.Destination, "refs/notes/") {
			push.Refs = append(push.Refs, ref)
		}
	}
	return push, nil
}

// object gives "" for the zeros that stand for none.
func object(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// FromPreCommit takes the one ref that pre-commit passes on in variables, if it has.
func FromPreCommit(variable func(string) string) (paper.ExactPush, bool) {
	source := variable("PRE_COMMIT_LOCAL_BRANCH")
	ref := paper.ExactRef{
		Source: source, Destination: variable("PRE_COMMIT_REMOTE_BRANCH"),
		// A push of a whole history comes without the ids.
		Object: cmp.Or(variable("PRE_COMMIT_TO_REF"), source), Had: variable("PRE_COMMIT_FROM_REF"),
	}
	return paper.ExactPush{Remote: variable("PRE_COMMIT_REMOTE_NAME"), Refs: []paper.ExactRef{ref}}, source != ""
}

// Request describes a push as a call in a session of its own, for the project in a folder of the work tree at top.
func Request(push paper.ExactPush, environment core.Environment, top, project string) core.Request {
	// The words are for rules such as `git push origin main`. The refs say what is sent.
	words := []string{"git", "push", push.Remote}
	for _, ref := range push.Refs {
		words = append(words, strings.TrimPrefix(strings.TrimPrefix(ref.Destination, "refs/heads/"), "refs/tags/"))
	}
	exact, _ := json.Marshal(push) // Text always encodes.
	environment.Host = Name
	environment.ProjectDir = projectDir(top, project)
	return core.Request{Environment: environment, Event: event.Event{
		Event: event.ToolBefore, Session: core.OwnSession + "git:" + decisionid.New(time.Now()), Cwd: paths.Join(top, project),
		Tool: &event.Tool{Kind: event.KindShell, Name: "pre-push", Command: shell.Line(nil, words), Input: exact},
	}}
}

// projectDir gives a linked worktree without a policy that of the main one, where it may not be committed.
func projectDir(top, project string) string {
	own, common := git.Dirs(top)
	inMain := paths.Join(paths.Dir(common), project)
	if own == common || hasPolicy(paths.Join(top, project)) || !hasPolicy(inMain) {
		return ""
	}
	return inMain
}

func hasPolicy(dir string) bool { return paths.Exists(paths.Join(dir, policy.FolderName)) }
