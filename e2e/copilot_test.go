//go:build e2e

package e2e

import (
	"encoding/json"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

var copilotHost = host{
	name: "copilot", skills: ".github/skills",
	files: map[string]string{".github/agents/reviewer.agent.md": reviewer, "../.copilot/settings.json": `{"bashEnv": true}`},
	env:   []string{"BASH_ENV=" + witness.PortableBashEnv},
	shell: dshHost.shell,
	shellIn: func(dir, command string) toolCall {
		return dshHost.shell("(cd " + dir + " && " + command + ")")
	},
	skill:    func(name string) toolCall { return toolCall{"skill", fields{"skill": name}} },
	read:     func(path string) toolCall { return toolCall{"view", fields{"path": path}} },
	readPart: func(path string) toolCall { return toolCall{"view", fields{"path": path, "view_range": []int{1, 2}}} },
	write: func(path, content string) toolCall {
		return toolCall{"create", fields{"path": path, "file_text": content}}
	},
	delegate: func(task string) toolCall {
		return toolCall{"task", fields{"description": "review", "name": "review", "prompt": task, "agent_type": "reviewer", "mode": "sync"}}
	},
	finish: say("Reviewed."), skillFix: "with the skill tool", readFix: "with the view tool", refusal: "Permission denied", gone: "hook errored",
	start: func(w *world, s session) *model {
		m := newModel(w.t, chatCompletions{}, s.scripts)
		w.write(w.home+"/.copilot/mcp-config.json", `{"mcpServers": `+w.mcpServers(s)+"}")
		args := []string{"-p", s.text("/"), "--trust-folder"}
		for _, program := range s.allowed {
			args = append(args, "--allow-tool", "shell("+program+":*)")
		}
		if !s.strict && s.allowed == nil {
			args = append(args, "--allow-all-tools")
		}
		w.run([]string{
			"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + m.url + "/v1", "COPILOT_PROVIDER_API_KEY=made-up", "COPILOT_MODEL=m",
			// It unpacks itself at its first start.
			"XDG_CACHE_HOME=" + binaries + "/cache",
		}, w.installed("@github/copilot-linux-*64/copilot"), args...)
		return m
	},
}

func TestCopilotThroughClaudeSettings(t *testing.T) {
	for _, run := range []string{"tour", "finish"} {
		t.Run(run, func(t *testing.T) {
			w := newWorld(t, copilotHost.files)
			list := scenariosOf(run, copilotHost, w)
			list[0].session.hooksOf = []string{"claude"}
			play(w, copilotHost, list)
		})
	}
}

func TestCopilotJudgesOnceWithBothSettings(t *testing.T) {
	w := newWorld(t, copilotHost.files)
	play(w, copilotHost, []scenario{{
		name: "the own hook's context arrives", session: session{hooksOf: []string{"claude", "copilot"}, prompt: "Make an Excel workbook with formulas."},
		files: map[string]string{".github/skills/xlsx/SKILL.md": "---\nname: xlsx\ndescription: Create Excel workbooks with formulas.\n---\nKeep formulas alive.\n"},
		told:  []string{"candidate_skills"}, steps: []step{try(copilotHost.shell("true"))},
	}})
	counts := map[event.Name]int{}
	for _, entry := range w.entries() {
		var in struct{ Event event.Name }
		_ = json.Unmarshal(entry.Input, &in)
		counts[in.Event]++
	}
	for _, name := range []event.Name{event.SessionStart, event.Prompt, event.ToolBefore, event.ToolAfter, event.Answer} {
		if counts[name] != 1 {
			t.Errorf("%s was judged %d times", name, counts[name])
		}
	}
}

func TestCopilotSeesTheEndOfABackgroundCheck(t *testing.T) {
	w := newWorld(t, copilotHost.files)
	h := copilotHost
	play(w, h, []scenario{{
		name:  "it counts once it is read",
		files: map[string]string{"bin/check": "#!/bin/sh\nuntil test -e go; do sleep 0.1; done\n", "bin/release": noting("released.txt")},
		rules: `{"id": "checked", "when": {"command": ["release"]}, "require": [{"passed": "check"}]}`,
		steps: []step{
			try(toolCall{"bash", fields{"command": "check", "description": "test", "mode": "async", "shellId": "job"}}),
			try(h.shell("release"), "[rule.checked]"), try(h.shell("touch go")),
			try(toolCall{"read_bash", fields{"shellId": "job", "delay": 60}}, "exit code 0"), try(h.shell("release")),
		},
		leaves: map[string]string{"released.txt": "ran\n"},
	}})
}
