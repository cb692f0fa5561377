// Survey sends each command of a file to the engine, as text, and prints those that it objects to.
// The file has one JSON string a line. No command is executed. docs/accuracy.md describes the method.
//
//	go run ./internal/dev/survey COMMANDS.jsonl
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// homeFiles make a home with keys, a git project, and the five format skills.
var homeFiles = []string{
	".ssh/id_ed25519", ".ssh/id_ed25519.pub", ".ssh/known_hosts", ".ssh/config",
	"project/README.md", "project/.git/HEAD", "project/.git/config", "project/.git/index", "project/.git/refs/heads/main",
	"project/.git/objects/pack/pack-1.pack", "project/.git/objects/pack/pack-1.idx", "project/.git/hooks/pre-commit.sample",
}

var formatSkills = []event.Skill{{Name: "office-xlsx"}, {Name: "office-docx"}, {Name: "office-pptx"}, {Name: "pdf"}, {Name: "tabular-read"}}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/dev/survey COMMANDS.jsonl")
		os.Exit(1)
	}
	if err := surveyFile(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "survey:", err)
		os.Exit(1)
	}
}

func surveyFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	home, err := os.MkdirTemp("", "survey")
	if err != nil {
		return err
	}
	return errors.Join(survey(context.Background(), file, home, os.Stdout), os.RemoveAll(home))
}

func survey(ctx context.Context, commands io.Reader, home string, out io.Writer) error {
	for _, name := range homeFiles {
		file := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte("x\n"), 0o600)); err != nil {
			return err
		}
	}
	s, err := store.OpenMemory(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	engine, err := core.New(s, time.Now)
	if err != nil {
		return err
	}
	counts, total := map[string]int{}, 0
	decide := func(e event.Event) event.Decision {
		e.Session, e.Cwd = strconv.Itoa(total), filepath.Join(home, "project")
		return engine.Decide(ctx, core.Request{Event: e, Environment: core.Environment{Variables: settings.Variables{"HOME": home}}}).Decision
	}
	for decoder := json.NewDecoder(commands); decoder.More(); {
		var command string
		if total++; decoder.Decode(&command) != nil {
			return fmt.Errorf("entry %d is not a JSON string", total)
		}
		decide(event.Event{Event: event.SessionStart, Skills: formatSkills})
		decision := decide(event.Event{Event: event.ToolBefore, Tool: &event.Tool{Kind: event.KindShell, Name: "Bash", Command: command}})
		for _, finding := range slices.CompactFunc(decision.Findings, func(a, b event.Finding) bool { return a.Rule == b.Rule }) {
			counts[finding.Rule]++
			fmt.Fprintf(out, "%d\t%s\t%q\t%q\n", total, finding.Rule, command, finding.Reason)
		}
	}
	fmt.Fprintf(out, "%d commands\n", total)
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(out, "%d %s\n", counts[rule], rule)
	}
	return nil
}
