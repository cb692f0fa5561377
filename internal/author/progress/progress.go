// Package progress says where each action of a pipeline stands. Whether one may run is the gate's word, from a dry run.
package progress

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/facts/lineage"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// The states of an action.
const (
	// Done has a complete receipt that is still current.
	Done = "done"
	// Stale has one that is not.
	Stale = "stale"
	// Blocked has none and may not run now, or is under way.
	Blocked = "blocked"
	// Ready has none, and may run.
	Ready = "ready"
)

// Standing is where one action stands.
type Standing struct {
	ID      string `json:"id,omitempty"`
	Command string `json:"command"`
	State   string `json:"state"`
	Reason  string `json:"reason"`
	// Next is the command that brings it closer to being done.
	Next string `json:"next,omitempty"`
}

// Survey looks at one project.
type Survey struct {
	Walker *lineage.Walker
	// Findings gives the gate's objections to a command.
	Findings func(ctx context.Context, command string) ([]event.Finding, error)

	known map[*policy.Action]Standing
}

// Of gives an action's standing.
func (s *Survey) Of(ctx context.Context, action *policy.Action) (Standing, error) {
	if standing, known := s.known[action]; known {
		return standing, nil
	}
	standing, err := s.find(ctx, action)
	if s.known == nil {
		s.known = map[*policy.Action]Standing{}
	}
	s.known[action] = standing
	return standing, err
}

func (s *Survey) find(ctx context.Context, action *policy.Action) (Standing, error) {
	standing := Standing{ID: action.ID, Command: action.Command}
	receipt, gaps, err := s.Walker.Own(ctx, action)
	if err != nil {
		return standing, err
	}
	findings, err := s.Findings(ctx, action.Command)
	if err != nil {
		return standing, err
	}
	obstacle := firstObstacle(findings)
	switch {
	case obstacle.Rule == "action.pending":
		standing.State, standing.Reason = Blocked, "It is running or queued. If it has died unseen, settle it."
		standing.Next = "skillgate settle --failed " + shell.Line(nil, []string{action.Command})
		return standing, nil
	case receipt != nil && len(gaps) == 0:
		standing.State, standing.Reason = Done, "It ended at "+time.UnixMilli(receipt.Time).Format(time.DateTime)+"."
		return standing, nil
	case receipt != nil && gaps[0].Key == action.Key:
		standing.State, standing.Reason = Stale, strings.TrimSpace(change(gaps[0])+" "+unless(obstacle, "action.pin"))
	case receipt != nil:
		standing.State, standing.Reason = Stale, obstacle.Reason
	case obstacle.Rule != "":
		standing.State, standing.Reason = Blocked, obstacle.Reason
	default:
		standing.State, standing.Reason = Ready, "It has no complete receipt."
	}
	standing.Next, err = s.next(ctx, action, obstacle, gaps)
	return standing, err
}

// obstacles are in the order in which to deal with them: a new pin ends a check's pass, for example.
var obstacles = []string{"action.pending", "action.pin", "action.ruling", "action.cost", "action.stale", "action.budget", "action.proof"}

func firstObstacle(findings []event.Finding) event.Finding {
	for _, rule := range obstacles {
		if i := slices.IndexFunc(findings, func(finding event.Finding) bool { return finding.Rule == rule }); i >= 0 {
			return findings[i]
		}
	}
	return event.Finding{}
}

func unless(obstacle event.Finding, rule string) string {
	if obstacle.Rule == rule {
		return ""
	}
	return obstacle.Reason
}

func change(gap lineage.Gap) string {
	switch {
	case gap.Path == "":
		return "It had other inputs when it ran."
	case gap.Missing:
		return gap.Path + " has gone since it ran."
	case gap.Error != "":
		return gap.Path + " cannot be hashed: " + gap.Error + "."
	}
	return gap.Path + " has changed since it ran."
}

// next gives "" where only waiting, or an edit of the policy, helps.
func (s *Survey) next(ctx context.Context, action *policy.Action, obstacle event.Finding, gaps []lineage.Gap) (string, error) {
	switch obstacle.Rule {
	case "":
		return throughRun(action.Command), nil
	case "action.pin", "action.ruling":
		if strings.Contains(obstacle.Fix, pinAll) {
			return pinAll, nil
		}
	case "action.proof":
		for _, assertion := range action.Assertions {
			if strings.Contains(obstacle.Reason, "`"+assertion.Command+"`") {
				return throughRun(assertion.Command), nil
			}
		}
	case "action.stale":
		return s.nextUpstream(ctx, action, gaps)
	}
	return "", nil
}

const pinAll = "skillgate pin --all"

func (s *Survey) nextUpstream(ctx context.Context, action *policy.Action, gaps []lineage.Gap) (string, error) {
	for _, gap := range gaps {
		maker := s.Walker.Register.Action(gap.Key)
		if maker == nil || maker == action {
			continue
		}
		standing, err := s.Of(ctx, maker)
		if err != nil || (standing.Next != "" && !strings.HasPrefix(standing.Next, "skillgate settle")) {
			return standing.Next, err
		}
	}
	return "", nil
}

func throughRun(command string) string {
	if shell.LiteralWords(command) == nil {
		command = shell.Line(nil, []string{command})
	}
	return "skillgate run -- " + command
}
