package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/serve/resident"
	"github.com/skillgate-dev/skillgate/internal/serve/resident/server"
)

// residentEngine answers the requests of clients as `hook` and `decide` would.
type residentEngine struct{ localEngine }

func (r *residentEngine) Answer(ctx context.Context, request resident.Request) resident.Reply {
	environment := core.Environment{Variables: request.Variables, Policy: request.Policy}
	if request.Kind == resident.KindDecide {
		asked := core.Request{ID: request.ID, Environment: environment}
		err := json.Unmarshal(request.Payload, &asked.Event)
		if err != nil {
			return jsonReply(r.Refuse(ctx, asked, err).Decision)
		}
		return jsonReply(r.Decide(ctx, asked).Decision)
	}
	host, err := findHost(request.Host)
	if err != nil {
		return errorReply(err)
	}
	return resident.Reply(hosts.Serve(ctx, r, hosts.Call{Host: host, Payload: request.Payload, Environment: environment, ID: request.ID}))
}

func jsonReply(decision event.Decision) resident.Reply {
	encoded, err := json.Marshal(decision)
	if err != nil {
		return errorReply(err)
	}
	return resident.Reply{Stdout: string(encoded)}
}

func errorReply(err error) resident.Reply {
	return resident.Reply{Stderr: "skillgate: " + terminal.Safe(err.Error()) + "\n", Status: 1}
}

func locateResident(variables settings.Variables) (*resident.Engine, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return resident.Locate(program, variables)
}

// decideResident falls back to this process, as skillgate-hook does.
func decideResident(ctx context.Context, fallback *localEngine, request core.Request) (decision event.Decision) {
	request.ID = decisionid.New(time.Now())
	payload, err := json.Marshal(request.Event)
	place, placeErr := locateResident(request.Environment.Variables)
	if errors.Join(err, placeErr) == nil {
		reply, err := place.Call(resident.Request{Kind: resident.KindDecide, ID: request.ID, Policy: request.Environment.Policy, Payload: payload})
		if err == nil && json.Unmarshal([]byte(reply.Stdout), &decision) == nil {
			return decision
		}
	}
	return fallback.Decide(ctx, request).Decision
}

// residentReport is the state of the resident engine. Not running is no fault: the next hook call starts it.
type residentReport struct {
	Running bool   `json:"running"`
	Socket  string `json:"socket,omitempty"`
	*server.Status
	// Problem says why hook calls cannot use a resident engine, and take the slower path.
	Problem string `json:"problem,omitempty"`
}

func (r residentReport) String() string {
	switch {
	case r.Running:
		return fmt.Sprintf("running as process %d since %s on %s; calls answered: %d", r.PID, r.Started.Format(time.DateTime), r.Socket, r.Requests)
	case r.Problem != "":
		return "not used: " + r.Problem
	}
	return "not running; the next hook call starts it"
}

// residentState starts no engine.
func residentState(variables settings.Variables) residentReport {
	return askResident(variables, resident.KindStatus)
}

func askResident(variables settings.Variables, kind resident.Kind) (report residentReport) {
	place, err := locateResident(variables)
	var reply resident.Reply
	if err == nil {
		report.Socket = place.Socket
		reply, err = place.Ask(resident.Request{Kind: kind})
	}
	if err == nil {
		err = json.Unmarshal([]byte(reply.Stdout), &report.Status)
	}
	report.Running = err == nil
	if err != nil && !errors.Is(err, resident.ErrNotRunning) {
		report.Problem = err.Error()
	}
	return report
}

// stopResident returns when the engine has closed its store and ended.
func stopResident(variables settings.Variables) (residentReport, error) {
	report := askResident(variables, resident.KindStop)
	if !report.Running {
		return report, nil
	}
	for giveUp := time.Now().Add(2 * variables.Deadline()); server.IsAlive(report.PID); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(giveUp) {
			return report, fmt.Errorf("process %d takes no more calls but has not ended", report.PID)
		}
	}
	return residentReport{Socket: report.Socket}, nil
}
