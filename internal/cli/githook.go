package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/githook"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func projectFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "project", Usage: "for git: a project's `FOLDER` in the repository", Value: cli.NewStringSlice("."), TakesFile: true}
}

// prePush is `skillgate hook git REMOTE URL`. git runs it at the top of the work tree.
func prePush(c *cli.Context) error {
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	push, err := readPush(c)
	if err != nil || len(push.Refs) == 0 {
		return err
	}
	var engine localEngine
	defer engine.close()
	var status error
	for _, project := range c.StringSlice("project") {
		request := githook.Request(push, w.environment, paths.Real(paths.Clean(w.cwd)), project)
		decision := decidePush(c.Context, &engine, request).Decision
		if decision.Effect != event.Allow {
			fmt.Fprintln(terminal.SafeWriter(c.App.ErrWriter), hosts.ForModel(decision))
		}
		if decision.Effect.Stops() {
			status = statusOf(decision)
		}
	}
	return status
}

func readPush(c *cli.Context) (paper.ExactPush, error) {
	if c.NArg() == 1 {
		push, given := githook.FromPreCommit(os.Getenv)
		if !given {
			return push, errors.New(`a pre-push hook must pass git's arguments and input on: skillgate hook git -- "$@"`)
		}
		return push, nil
	}
	lines, err := io.ReadAll(io.LimitReader(c.App.Reader, event.MaxBytes))
	if err != nil {
		return paper.ExactPush{}, err
	}
	return githook.ReadPush(c.Args().Get(1), string(textfile.Decode(lines)))
}

// decidePush does without a ledger row where it must: in a host's sandbox the store can only be read.
func decidePush(ctx context.Context, engine *localEngine, request core.Request) *core.Outcome {
	outcome := engine.Decide(ctx, request)
	variables := request.Environment.Variables
	if outcome.Failure == nil || variables["SKILLGATE_STORE"] != "" {
		return outcome
	}
	s, err := store.ReadSQLite(ctx, variables.StateDir())
	if err != nil {
		return outcome
	}
	defer s.Close()
	reader, err := newEngine(s)
	if err != nil {
		return outcome
	}
	request.DryRun = true
	unrecorded := reader.Decide(ctx, request)
	if unrecorded.Failure != nil {
		return outcome
	}
	return unrecorded
}

// changeGitHook is the part of init and uninstall that --git asks for.
func changeGitHook(c *cli.Context, target hosts.Target, change func(context.Context, hosts.Target) ([]string, error)) ([]string, error) {
	switch {
	case !c.Bool("git"):
		return nil, nil
	case target.User:
		return nil, errors.New("git's hook belongs to one repository; use --git there, without --user")
	}
	return change(c.Context, target)
}

func (r *doctorReport) checkGitHook(ctx context.Context, w *workspace) {
	file, problems := githook.Inspect(ctx, hosts.Target{Root: w.root, Variables: w.environment.Variables})
	r.GitHook = file
	r.Problems = append(r.Problems, problems...)
}
