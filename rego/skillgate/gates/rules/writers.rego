package skillgate.gates.rules

import data.skillgate.lib.match

# The line's calls that have the words of a check, each with the key of a proof that it could make.
_check_calls contains {"call": call, "key": key} if {
	input.policy.index.checks
	some call in match.calls
	some key in input.policy.index.checks[call.text]
}

_within(call, seq) if {
	call.seq <= seq
	seq <= object.get(call, "last", call.seq)
}

# The policy's checks are taken not to write: one that changed a bound file would never give a proof.
_in_a_check(seq) if {
	some check in _check_calls
	_within(check.call, seq)
}

# The steps of the line that may change a file that a proof is bound to, each with a name for messages.
_writers(proof) := {{"seq": call.seq, "what": sprintf("`%s`", [substring(call.text, 0, 60)])} |
	proof.bound
	some call in input.shell.calls
	call.mayWrite
	not _in_a_check(call.seq)
} | {{"seq": access.seq, "what": sprintf("the change to %s", [object.get(access, "rel", access.path)])} |
	input.shell
	some access in input.writes
	not access.op in {"mkdir", "attribute"}
	some pattern in proof.bound
	match.may_change(access, pattern)
	not _in_a_check(access.seq)
}

# The writers that come after a step of the line and before a trigger.
_writers_between(proof, seq, trigger) := {writer.what |
	some writer in _writers(proof)
	writer.seq > seq
	writer.seq <= _horizon(trigger)
	not _within(object.get(trigger, "call", {}), writer.seq)
	writer.seq != trigger.seq
}

_folder(proof, checkout) := checkout if {
	proof.in == "."
} else := concat("/", [checkout, proof.in])

_same_environment(call, proof) if [assignment | some assignment in call.env] == proof.check.env
