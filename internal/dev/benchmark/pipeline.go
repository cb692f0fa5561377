package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	pipelineSamples = 5_000
	pinsPerSample   = 20
	pipelineEntry   = `{"id": %q, "params": {"s": [%s]}, "command": "sh %[1]s.sh {s}", "files": [%[3]s], "rulings": [], "assertions": [],
		"estimates": {"wallSeconds": 1, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}}`
)

// pipelinePolicy has two steps for each sample, of which the first pins the files.
func pipelinePolicy(samples int) string {
	var names, files []string
	for sample := range samples {
		names = append(names, fmt.Sprintf(`"S%d"`, sample))
	}
	for part := range pinsPerSample {
		var pins []string
		for sample := range samples {
			pins = append(pins, fmt.Sprintf(`"raw/S%d/%d": %q`, sample, part, store.Digest(nil)))
		}
		files = append(files, fmt.Sprintf(`{"path": "raw/{s}/%d", "role": "input", "sha256": {%s}}`, part, strings.Join(pins, ",\n")))
	}
	values := strings.Join(names, ", ")
	trim := fmt.Sprintf(pipelineEntry, "trim", values, strings.Join(files, ", ")+`, {"path": "mid/{s}", "role": "output"}`)
	align := fmt.Sprintf(pipelineEntry, "align", values, `{"path": "mid/{s}", "role": "input", "from": "trim"}, {"path": "out/{s}", "role": "output"}`)
	return `{"version": 2, "protect": [{"runs": "trim.sh"}, {"runs": "align.sh"}], "actions": [` + trim + ", " + align + "]}"
}

// embedPipeline puts only the first sample's files on disk, since no decision that is measured looks at another's.
func (l *lab) embedPipeline(name string, samples int) (s *session, loading time.Duration) {
	p := l.newProject("pipeline", name)
	p.write(policyFile, pipelinePolicy(samples))
	for part := range pinsPerSample {
		p.write(fmt.Sprintf("raw/S0/%d", part), "")
	}
	loading = timed(func() { s = p.embed() })
	return s, loading
}

// writing is an action that is let through and writes its output. It gives the time of both of its decisions.
func (s *session) writing(command, output string) *series {
	return &series{work: func() time.Duration {
		took, after := s.before(command, event.Allow), s.shell(event.ToolAfter, command)
		s.write(output, strings.Repeat("x", s.calls))
		after.Result = &event.Result{OK: new(true)}
		return took + s.decide(after, event.Allow)
	}}
}

func measurePipeline(l *lab) (rows []row) {
	small, _ := l.embedPipeline("small", 2)
	defer small.store.Close()
	large, loading := l.embedPipeline("large", pipelineSamples)
	defer large.store.Close()
	for _, kind := range []struct {
		name string
		work func(*session) *series
	}{
		{"an action with 20 pins, and its receipt", func(s *session) *series { return s.writing("sh trim.sh S0", "mid/S0") }},
		{"the step after it, and its receipt", func(s *session) *series { return s.writing("sh align.sh S0", "out/S0") }},
		{"denying an unregistered run", func(s *session) *series { return s.repeating("sh align.sh other", event.Deny) }},
		{"`git status`", func(s *session) *series { return s.repeating("git status", event.Allow) }},
	} {
		few, many := kind.work(small), kind.work(large)
		sideBySide(100, few, many)
		rows = append(rows, atMost(1.5, "10,000 actions and 100,000 pins: "+kind.name, many.median(), few.median(), "that with 4 actions"))
	}
	return append(rows, row{work: "opening an engine on that policy, and its first two events", measured: ms(loading)})
}
