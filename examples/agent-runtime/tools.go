package main

import (
	"strings"

	"github.com/skillgate-dev/skillgate/engine"
)

// Each tool keeps the runtime's own name. Its Kind tells the engine what it does.

func readTool(path string) engine.Tool {
	return engine.Tool{Kind: engine.KindRead, Name: "fs_read", Path: path}
}

func writeTool(path, content string) engine.Tool {
	return engine.Tool{Kind: engine.KindWrite, Name: "fs_write", Changes: []engine.Change{{Path: path, Content: &content}}}
}

func execTool(command string) engine.Tool {
	return engine.Tool{Kind: engine.KindShell, Name: "exec", Command: command}
}

func deployTool() engine.Tool {
	return engine.Tool{Kind: engine.KindOther, Name: "deploy"}
}

// sandbox stands for a container. It has files of its own, and one command.
type sandbox map[string]string

func (s sandbox) run(tool engine.Tool) (output string, ok bool) {
	switch tool.Name {
	case "fs_read":
		output, ok = s[tool.Path]
		return output, ok
	case "fs_write":
		for _, change := range tool.Changes {
			s[change.Path] = *change.Content
		}
		return "written", true
	case "exec":
		return "", tool.Command == "make check" && strings.HasPrefix(s["app.conf"], "port = ")
	case "deploy":
		return "deployed " + s["app.conf"], true
	}
	return "there is no such tool", false
}
