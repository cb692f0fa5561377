package transcript

import (
	"fmt"
	"slices"
	"strings"
)

// Problem is one place that was not wholly understood.
type Problem struct {
	Cause Cause
	// Place is the file, with a line if there is one. Detail may say more.
	Place, Detail string
}

// Cause is one kind of problem.
type Cause struct {
	text string
	// isDoubt says that the events were replayed all the same.
	isDoubt bool
}

// The causes that a replay adds: the engine refuses an event, or fails to follow the checks at one.
var (
	Invalid   = Cause{text: "the event is incomplete"}
	Uncounted = Cause{"the event is left out of the count of pushes and answers", true}
)

var (
	unreadable    = Cause{text: "the file cannot be read to its end"}
	unknownFormat = Cause{text: "it is not a transcript of Claude Code, Codex, Copilot CLI, DeepSeek Harness or pi"}
	longLine      = Cause{text: "the line is longer than 128 MiB"}
	cutLine       = Cause{text: "the last line is cut off"}
	badLine       = Cause{text: "the line is not of the form that its host writes"}
	unknownRecord = Cause{text: "the record is of a kind that skillgate does not know"}
	badCall       = Cause{text: "the arguments of a call cannot be read"}
	strayResult   = Cause{text: "a result has no call"}
	untoldCall    = Cause{text: "a script makes a call that only running it would tell"}
	typedText     = Cause{text: "text was typed into a running process"}

	relativeFolder = Cause{"the session's folder is not an absolute path, and was taken from the current folder", true}
	partlyTold     = Cause{"only running a script would tell a part of its call", true}
	mayNotHaveRun  = Cause{"a call in a script may not have been reached", true}
	hiddenStatus   = Cause{"a script did not print how its command ended, so that proves nothing", true}
	unknownRunner  = Cause{"a tool that may run commands is known only by name", true}
)

// Summary counts problems by cause. The zero value is ready.
type Summary struct{ tallies []*tally }

type tally struct {
	first   Problem
	count   int
	details []string
}

const maxDetails = 4

// Add counts problems.
func (s *Summary) Add(problems ...Problem) {
	for _, problem := range problems {
		at := slices.IndexFunc(s.tallies, func(t *tally) bool { return t.first.Cause == problem.Cause })
		if at < 0 {
			at = len(s.tallies)
			s.tallies = append(s.tallies, &tally{first: problem})
		}
		t := s.tallies[at]
		t.count++
		if problem.Detail != "" && len(t.details) <= maxDetails && !slices.Contains(t.details, problem.Detail) {
			t.details = append(t.details, problem.Detail)
		}
	}
}

// Lines has one for each cause: of what was left out, and of what was replayed with a doubt.
func (s *Summary) Lines() (skipped, doubted []string) {
	for _, t := range s.tallies {
		if t.first.Cause.isDoubt {
			doubted = append(doubted, t.String())
		} else {
			skipped = append(skipped, t.String())
		}
	}
	return skipped, doubted
}

func (t *tally) String() string {
	line := t.first.Place
	if t.count > 1 {
		line += fmt.Sprintf(" and %d more", t.count-1)
	}
	line += ": " + t.first.Cause.text
	details := t.details
	if len(details) > maxDetails {
		details = append(slices.Clone(details[:maxDetails]), "…")
	}
	if len(details) > 0 {
		line += " (" + strings.Join(details, "; ") + ")"
	}
	return line
}
