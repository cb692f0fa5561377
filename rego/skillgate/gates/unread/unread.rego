# METADATA
# description: script.unread. Of a script that was read only in part, the rest is searched for the words that rules are about.
package skillgate.gates.unread

import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.switches

needs contains _search(rest, _words) if some rest in _rests

needs contains _search(rest, words) if {
	some rest in _rests
	some layer, words in _words_of
	layer in switches.locked
}

findings contains _question(rest, _words) if {
	some rest in _rests
	not _for_lock[rest]
}

findings contains found if {
	some questions in _for_lock
	some found in questions
}

# Where a locked rule may hide, the question is that layer's, so that no switch lifts it.
_for_lock[rest] contains object.union(_question(rest, words), {"layer": layer}) if {
	some rest in _rests
	some layer, words in _words_of
	layer in switches.locked
}

_question(rest, words) := finding.new("script.unread", "ask", reason, "Ask the user to approve this command, or to run it.") if {
	doubt := _doubt(_search(rest, words))
	reason := $"{rest.script} could not be judged from line {rest.line} on, {_why(rest)}. {doubt}"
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

_search(rest, words) := {"kind": "scriptWords", "path": rest.script, "line": rest.line, "words": sort(words)}

_doubt(need) := $"A rule may apply there: line {found.line} has `{found.word}`." if {
	found := facts.value(need)
	found.word != ""
} else := $"A rule may apply to the commands there, from line {facts.value(need).line}." if {
	facts.value(need).line > 0
} else := $"The rest could not be searched: {cause}." if {
	cause := facts.error(need)
}

_words contains word if some word in data.skillgate.gates.unread.guarded

_words contains word if {
	some words in _words_of
	some word in words
}

# The rest may run another script or a task, which could do anything.
_words_of[layer] := watched | {word | some word in data.skillgate.gates.unread.indirect} if some layer, watched in _watched

_watched[layer] contains program if {
	some layer, policy in input.policies
	some program, watches in policy.index.commands
	some watch in watches
	_stops(policy, watch.owner)
}

_watched[layer] contains watch.glob.source if {
	some layer, policy in input.policies
	some list in ["reads", "writes"]
	some watch in policy.index[list]
	_stops(policy, watch.owner)
}

_watched[layer] contains entry if {
	some layer, policy in input.policies
	not policy.mode == "observe"
	some entry in policy.protect
}

_stops(policy, owner) if {
	rule := policy.rules[owner.rule]
	rule.effect in {"deny", "ask"}
	object.get(rule, "mode", object.get(policy, "mode", "")) != "observe"
}
