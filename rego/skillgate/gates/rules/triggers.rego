package skillgate.gates.rules

import data.skillgate.lib.match

# What the event matches: the patterns of a `when`, and those of an `after` or a `notAfter`.
_hits contains hit if {
	input.event == "tool.before"
	some hit in _hits_among([call | some call in match.calls], _own_accesses)
	not _is_work_of_own_check(hit)
}

# A rule never follows into its own checks.
_hits contains object.union(hit, {"followed": true}) if {
	some hit in _hits_among(input.followed.calls, input.followed)
	some rule in _owners(hit)
	rule.follow
	not _in_own_check(rule, hit.seq)
}

_hits contains hit if {
	input.event == "tool.before"
	some name in match.tool_names
	regex.match(input.policy.index.anyTool, name)
	some watch in input.policy.index.tools
	regex.match(watch.glob.regexp, name)
	hit := {"owner": watch.owner, "sure": true, "what": input.tool.name, "seq": 0, "checkout": match.checkout(input.cwd)}
}

_hits contains hit if {
	what := sprintf("starting the sub-agent %s", [_started_agent])
	some watch in input.policy.index.agentTypes
	regex.match(watch.glob.regexp, _started_agent)
	hit := {"owner": watch.owner, "sure": true, "what": what, "seq": 0, "checkout": match.checkout(input.cwd)}
}

_own_accesses := {"reads": [file | some file in input.reads], "writes": [file | some file in input.writes]}

_started_agent := input.tool.type if input.event == "tool.before"

# A host may start one without a call. That cannot be stopped, but it has happened.
_started_agent := input.agent.type if input.event == "agent.start"

_hits_among(calls, files) := (_command_hits(calls) | _unknown_program_hits(calls)) | _file_hits(files)

_command_hits(calls) := {_call_hit(watch, call, sure) |
	some call in calls
	some reading in match.readings(call)
	some watch in _command_watches(call, reading.program)
	not _is_excused(call, reading, watch.pattern)
	sure := match.command(call, reading, watch.pattern)
}

# Matching a pattern takes some sixty steps, and git has dozens. This leaves out, in three, those whose sub-command the call lacks.
_command_watches(call, program) := input.policy.index.commands[program] if {
	call.dynamic
} else := [watch | some word in words; some watch in by_word[word]] if {
	by_word := _watches_by_first_word(program)
	meant := {lower(word) | some field in ["command", "targets"]; some word in call.meaning[field]}
	words := ({""} | meant) | {lower(trim_prefix(operand, "./")) | some operand in call.operands}
}

# These depend on the policy alone, so the engine works them out once.
_watches_by_first_word(program) := {word: [watch | some [first, watch] in pairs; first == word] | some [word, _] in pairs} if {
	watches := input.policy.index.commands[program]
	pairs := [[word, watch] | some watch in watches; some word in object.get(watch, "first", [""])]
}

_watches_outside(list) := [watch | some watch in input.policy.index[list]; object.filter(watch.glob, ["absolute", "up"]) != {}]

_watches_in_folders(list) := [watch | some watch in input.policy.index[list]; watch.glob.folder != "."]

# A dry run or a call for help is not the call, unless the pattern is about just that.
_is_excused(call, reading, pattern) if {
	call.idle
	reading.sure
	not pattern.idle
}

_unknown_program_hits(calls) := {_call_hit(watch, call, false) |
	some call in calls
	call.program == ""
	some watches in input.policy.index.commands
	some watch in watches
	match.unknown_program(call, watch.pattern)
}

_file_hits(files) := {_file_hit(watch, access, verb, sure) |
	some list, verb in {"reads": "reading", "writes": "changing"}
	some access in files[list]
	some watch in _file_watches(access, list)
	sure := _file_match(access, watch.glob)
}

# The same shortcut for a file in a known place. Only its own paths can match, and for a folder the globs that name one.
_file_watches(access, list) := input.policy.index[list] if {
	access.dynamic
} else := array.flatten([_watches_outside(list), matching, held]) if {
	paths := {path | some path in object.filter(access, ["rel", "realRel"])}
	matching := [watch | some path in paths; some watch in input.policy.index[list]; regex.match(watch.glob.regexp, path)]
	held := [watch | access.recursive; paths != set(); some watch in _watches_in_folders(list)]
}

_owners(hit) := [input.policy.rules[hit.owner.rule]] if {
	is_number(hit.owner.rule)
} else := [rule |
	some rule in input.policy.rules
	some requirement in rule.require
	hit.owner.notAfter in object.filter(requirement, ["afterKey", "notAfterKey"])
]

# What a check's script does in turn cannot wait for that check.
_is_work_of_own_check(hit) if {
	_is_by_script(hit)
	_in_own_check(input.policy.rules[hit.owner.rule], hit.seq)
}

_is_by_script(hit) if hit.call.script

_is_by_script(hit) if {
	not hit.isCall
	hit.call.runs
}

_in_own_check(rule, seq) if {
	some check in _check_calls
	_within(check.call, seq)
	some requirement in rule.require
	check.key in requirement.proofs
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
	"access": access,
	"call": _call_at(access.seq),
	"checkout": object.get(access, "checkout", match.checkout(input.cwd)),
}

# A redirect comes just before its call. To look at all calls for each file would cost the square of a script's length.
_call_at(seq) := call if {
	call := _call_by_seq[min({own | some own in numbers.range(seq, seq + 4); _call_by_seq[own]})]
} else := _call_by_seq[min({own | some own, _ in _call_by_seq; own >= seq})] if {
	input.shell
} else := {}

_call_by_seq[call.seq] := call if some call in match.calls

_call_by_seq[call.seq] := call if some call in input.followed.calls

# The hits of the rules' own `when`. Each that is in a rule's place and meets its conditions is a trigger.
_matched contains hit if {
	input.event == "tool.before"
	some hit in _hits
	is_number(hit.owner.rule)
}

# The last step of the line that may run before a trigger.
_horizon(trigger) := max([trigger.seq, object.get(trigger, ["call", "horizon"], 0)])
