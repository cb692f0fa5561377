package code

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed calls.txt
var callsText string

// action is what a call does. The head of calls.txt explains each.
type action string

// actions gives those of each language, by owner and name.
var actions = sync.OnceValue(func() map[string]map[string]action {
	languages := map[string]map[string]action{}
	var rows map[string]action
	for line := range strings.Lines(callsText) {
		line = strings.TrimSpace(line)
		columns := strings.Split(line, " | ")
		if strings.HasPrefix(line, "[") {
			rows = map[string]action{}
			languages[strings.Trim(line, "[]")] = rows
		}
		if len(columns) != 3 || line[0] == '#' {
			continue
		}
		for owner := range strings.SplitSeq(columns[0], ",") {
			for name := range strings.SplitSeq(columns[1], ",") {
				rows[strings.TrimPrefix(owner+"."+name, "-.")] = action(columns[2])
			}
		}
	}
	return languages
})

func (r *reader) actionOf(dotted string) action {
	if known := r.actions[dotted]; known != "" {
		return known
	}
	if dot := strings.LastIndexByte(dotted, '.'); dot >= 0 {
		return r.actions["*"+dotted[dot:]]
	}
	for _, module := range r.starred {
		if known := r.actions[module+"."+dotted]; known != "" {
			return known
		}
	}
	return ""
}

// call gives the value of a call, and notes what it does.
func (r *reader) call(callee value, given arguments) value {
	if found, is := r.scriptCall(callee, given); is {
		return found
	}
	if callee.kind == routine {
		return r.enter(callee, given)
	}
	if callee.kind != reference {
		r.giveAway(given)
		return callee.ifSettled()
	}
	given.items = append(callee.items[:len(callee.items):len(callee.items)], given.items...)
	does := r.actionOf(callee.text)
	// A path may be a plain text, whose replace has two arguments.
	if callee.text == "<path>.replace" && len(given.items) > 2 {
		does = r.actionOf("<text>.replace")
	}
	switch does {
	case "run", "line", "exec":
		r.run(does, given)
		r.giveAway(given)
	case "read":
		return r.read(given.path())
	case "write", "append", "touch", "truncate":
		r.write(does, given)
	case "delete", "deletetree", "deleteall":
		r.remove(does, given)
	case "copy", "copytree", "move":
		r.transfer(does, given)
	case "open", "create":
		return r.open(does, given)
	case "handle":
		r.openHandle(given)
	case "put", "putline", "print", "say", "printf":
		r.put(does, given)
	case "chdir":
		r.cwd = r.locate(given.path())
	case "exists":
		return value{kind: fileTest}
	case "eval":
		r.eval(given.at(0))
	case "exit":
		r.hasLeft = true
	case "close":
	case "":
		r.giveAway(given)
	default:
		return r.compute(does, given)
	}
	return value{}
}

func (r *reader) eval(source value) {
	if source.isKnownText() && r.evals < maxNesting {
		r.evals++
		r.program(source.text)
		r.evals--
	}
}
