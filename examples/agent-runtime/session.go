package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/engine"
)

// session puts the gate around each tool call of one conversation.
type session struct {
	gate        *engine.Engine
	id, project string
	sandbox     sandbox
	calls       int
}

// before gives the event that announces a call. agent is nil for the main agent.
func (s *session) before(agent *engine.Agent, tool engine.Tool) engine.Event {
	s.calls++
	return engine.Event{Event: engine.ToolBefore, Session: s.id, Cwd: s.project, Agent: agent, Call: strconv.Itoa(s.calls), Tool: &tool}
}

// call runs a tool unless the gate objects. It prints what a real runtime would give the model.
func (s *session) call(ctx context.Context, agent *engine.Agent, tool engine.Tool) engine.Decision {
	event := s.before(agent, tool)
	decision := s.gate.Decide(ctx, event)
	fmt.Println(strings.TrimSpace(fmt.Sprintf("%s: %s %s%s", decision.Effect, tool.Name, tool.Command, tool.Path)))
	for _, finding := range decision.Findings {
		fmt.Printf("  %s\n", finding.Reason)
	}
	if decision.Effect.Stops() {
		return decision
	}
	output, ok := s.sandbox.run(tool)
	event.Event = engine.ToolAfter
	event.Result = &engine.Result{OK: &ok, Output: output}
	if notice := s.gate.Decide(ctx, event).Context; notice != "" {
		fmt.Printf("  %s\n", notice)
	}
	return decision
}
