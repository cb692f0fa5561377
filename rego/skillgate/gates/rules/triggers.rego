package skillgate.gates.rules

import data.skillgate.lib.match

# What the event matches: the patterns of a `when`, and those of a `notAfter`.
_hits contains _call_hit(watch, call, sure) if {
	input.policy.index.commands
	some call in match.calls
	some reading in match.readings(call)
	some watch in input.policy.index.commands[reading.program]
	sure := match.command(call, reading, watch.pattern)
}

_hits contains _call_hit(watch, call, false) if {
	some call in input.shell.calls
	call.program == ""
	some watches in input.policy.index.commands
	some watch in watches
	match.unknown_program(call, watch.pattern)
}

_hits contains _file_hit(watch, access, verb, sure) if {
	some list, verb in {"reads": "reading", "writes": "changing"}
	some access in input[list]
	some watch in input.policy.index[list]
	sure := _file_match(access, watch.glob)
}

_hits contains hit if {
	regex.match(input.policy.index.anyTool, input.tool.name)
	input.event == "tool.before"
	some watch in input.policy.index.tools
	regex.match(watch.glob.regexp, input.tool.name)
	hit := {"owner": watch.owner, "sure": true, "what": input.tool.name, "seq": 0, "checkout": match.checkout(input.cwd)}
}

_file_match(access, pattern) if {
	match.file(access, pattern)
} else := false if {
	match.unplaced_file(access, pattern)
}

_call_hit(watch, call, sure) := {
	"owner": watch.owner,
	"sure": sure,
	"what": sprintf("`%s`", [watch.pattern.source]),
	"seq": call.seq,
	"call": call,
	"isCall": true,
	"checkout": match.checkout(call.cwd),
}

_file_hit(watch, access, verb, sure) := {
	"owner": watch.owner,
	"sure": sure,
	"what": concat(" ", [verb, object.get(access, "rel", access.path)]),
	"seq": access.seq,
	"call": _call_at(access.seq),
	"checkout": object.get(access, "checkout", match.checkout(input.cwd)),
}

# A redirect comes just before its call.
_call_at(seq) := _call_by_seq[min({own | some own, _ in _call_by_seq; own >= seq})] if {
	input.shell
} else := {}

_call_by_seq[call.seq] := call if some call in match.calls

_triggers contains hit if {
	some hit in _hits
	is_number(hit.owner.rule)
}

# The last step of the line that may run before a trigger.
_horizon(trigger) := max([trigger.seq, object.get(trigger, ["call", "horizon"], 0)])
