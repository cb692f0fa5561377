package skillgate.gates.rules

import data.skillgate.lib.match

_within(call, seq) if {
	call.seq <= seq
	seq <= object.get(call, "last", call.seq)
}

# Tests and linters are taken not to write, and so are the policy's checks: one that changed a bound file would never give a proof.
_not_writing contains check.call if {
	some check in _check_calls
	not check.fixes
	not _proof(check.key).rewrites
}

_not_writing contains candidate.call if {
	some candidate in _tool_calls
	candidate.call.run.kinds
	not candidate.call.run.writes
}

_in_a_check(seq) if seq in _in_checks

_in_checks contains seq if {
	some call in _not_writing
	some seq in _span(call)
}

_in_tools contains seq if {
	some candidate in _tool_calls
	candidate.call.run.kinds
	some seq in _span(candidate.call)
}

_span(call) := numbers.range(call.seq, object.get(call, "last", call.seq))

# The steps of the line, or of its recipes, that may change a file that a proof is bound to, each with a name for messages.
_writers(proof) := _writers_among(proof, input.shell.calls, _own_accesses.writes) if {
	input.shell
} else := set()

_writers_among(proof, calls, writes) := {{"seq": call.seq, "what": sprintf("`%s`", [substring(call.text, 0, 60)]), "call": call} |
	proof.bound
	some call in calls
	call.mayWrite
	not _in_a_check(call.seq)
} | {{"seq": access.seq, "what": sprintf("the change to %s", [object.get(access, "rel", access.path)]), "call": {}} |
	some access in writes
	not access.op in {"mkdir", "attribute"}
	some pattern in proof.bound
	match.may_change(access, pattern)
	not _is_excepted(proof, access)
	not _in_a_check(access.seq)
}

_is_excepted(proof, access) if {
	not access.dynamic
	not access.recursive
	some pattern in proof.unbound
	regex.match(pattern.regexp, access.realRel)
}

# The writers that come after a step of the line and before a trigger. The task whose recipe holds the trigger is none.
_writers_between(proof, seq, trigger) := {writer.what |
	some writer in (_writers(proof) | _recipe_writers(proof, trigger))
	writer.seq > seq
	writer.seq <= _horizon(trigger)
	not _within(object.get(trigger, "call", {}), writer.seq)
	not _within(writer.call, trigger.seq)
	writer.seq != trigger.seq
}

_recipe_writers(proof, trigger) := _writers_among(proof, input.followed.calls, object.get(input.followed, "writes", [])) if {
	trigger.followed
} else := set()
