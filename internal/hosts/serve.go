package hosts

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Decider is an engine. Its failures are decisions.
type Decider interface {
	Decide(context.Context, core.Request) *core.Outcome
	Refuse(ctx context.Context, request core.Request, cause error) *core.Outcome
}

// Call is one run of a hook.
type Call struct {
	Host        Host
	Payload     []byte
	Environment core.Environment
	// ID, if set, makes a retry of the call give the recorded decisions.
	ID string
}

// Serve answers a hook call. It always gives a reply that the host understands.
func Serve(ctx context.Context, decider Decider, call Call) (reply Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = Block(fmt.Sprintf("skillgate: internal error: %v", cause))
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, call.Environment.Variables.Deadline())
	defer cancel()
	request := core.Request{Environment: call.Environment, ID: call.ID}
	request.Environment.Host = call.Host.Name()
	exchange, err := call.translate()
	if exchange != nil && exchange.Host != "" {
		request.Environment.Host = exchange.Host
	}
	if err != nil {
		decision := decider.Refuse(ctx, request, err).Decision
		switch {
		case exchange != nil:
			return exchange.Reply(decision)
		case decision.Effect.Stops():
			return Block(Objections(decision))
		}
		return Reply{}
	}
	request.Environment.ProjectDir, request.Control = exchange.ProjectDir, exchange.Control
	request.ToolAliases = exchange.ToolAliases
	if exchange.Context != nil {
		ctx = exchange.Context(ctx)
	}
	joint := event.Decision{Effect: event.Allow}
	for i, e := range exchange.Events {
		request.Event = e
		if call.ID != "" {
			request.ID = call.ID + strconv.FormatInt(int64(i), 36)
		}
		outcome := decideWitnessed(ctx, decider, request, exchange)
		joint = join(joint, outcome.Decision)
		if exchange.Saw != nil {
			exchange.Saw(outcome)
		}
	}
	return exchange.Reply(joint)
}

func (c Call) translate() (*Exchange, error) {
	if len(c.Payload) > event.MaxBytes {
		return nil, event.ErrTooLarge
	}
	payload := textfile.Decode(c.Payload)
	exchange, err := c.Host.Translate(payload, c.Environment.Variables)
	if err == nil && len(exchange.Events) > 0 {
		return exchange, nil
	}
	// Cursor can be set to call any host's hook, to which its payload then means nothing.
	var sender struct {
		Marks
		Hook string `json:"hook_event_name"`
	}
	if json.Unmarshal(payload, &sender) == nil && sender.IsCursor() {
		return sender.Unsupported(sender.Hook, c.Environment.Variables), nil
	}
	return exchange, err
}

// Block is the one refusal that every command-hook host understands, whatever the event.
func Block(reason string) Reply { return Reply{Stderr: reason + "\n", Status: 2} }

func join(a, b event.Decision) event.Decision {
	if event.Strictness(b.Effect) >= event.Strictness(a.Effect) {
		a.ID, a.Effect = b.ID, b.Effect
	}
	for _, finding := range b.Findings {
		if !slices.Contains(a.Findings, finding) {
			a.Findings = append(a.Findings, finding)
		}
	}
	a.Context, a.Skills = Paragraphs(a.Context, b.Context), append(a.Skills, b.Skills...)
	return a
}
