# METADATA
# description: script.unread. Of a script that was read only in part, the rest is searched for the words that rules are about.
package skillgate.gates.unread

import data.skillgate.lib.facts
import data.skillgate.lib.finding

needs contains _search(rest) if some rest in _rests

findings contains finding.new("script.unread", "ask", reason, fix) if {
	some rest in _rests
	doubt := _doubt(_search(rest))
	reason := $"{rest.script} could not be judged from line {rest.line} on, {_why(rest)}. {doubt}"
	fix := "Ask the user to approve this command, or to run it."
}

_rests contains rest if {
	some rest in input.shell.unread
	not rest.afterExit
}

# What follows an exit can run only if the line reads the script as data.
_rests contains rest if {
	some rest in input.shell.unread
	some file in input.reads
	file.path == rest.script
	file.seq > rest.seq
	not _runs_it(file)
}

_runs_it(file) if {
	some call in array.concat(input.shell.calls, object.get(input.shell, "wrappers", []))
	call.seq == file.seq
	endswith(file.path, concat("", ["/", call.runs]))
}

_why(rest) := "since it ends before that line and also reads its own text" if {
	rest.afterExit
} else := "since it is too large or holds binary data"

_search(rest) := {"kind": "scriptWords", "path": rest.script, "line": rest.line, "words": sort(_words)}

_doubt(need) := $"A rule may apply there: line {found.line} has `{found.word}`." if {
	found := facts.value(need)
	found.word != ""
} else := $"A rule may apply to the commands there, from line {facts.value(need).line}." if {
	facts.value(need).line > 0
} else := $"The rest could not be searched: {cause}." if {
	cause := facts.error(need)
}

_words contains word if some word in data.skillgate.gates.unread.guarded

# The rest may run another script or a task, which could do anything.
_words contains word if {
	_watched != set()
	some word in data.skillgate.gates.unread.indirect
}

_words contains word if some word in _watched

_watched contains program if {
	some policy in input.policies
	some program, watches in policy.index.commands
	some watch in watches
	_stops(policy, watch.owner)
}

_watched contains watch.glob.source if {
	some policy in input.policies
	some list in ["reads", "writes"]
	some watch in policy.index[list]
	_stops(policy, watch.owner)
}

_watched contains entry if {
	some policy in input.policies
	not policy.mode == "observe"
	some entry in policy.protect
}

_stops(policy, owner) if {
	rule := policy.rules[owner.rule]
	rule.effect in {"deny", "ask"}
	object.get(rule, "mode", object.get(policy, "mode", "")) != "observe"
}
