package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.host

# After a check, this records its pass or its failure, or says at once why it did not count.

needs contains need if {
	some run in _counting
	proof := input.policy.index.proofs[run.key]
	some need in ({tree | tree := _tree(proof, run.checkout)} | {output | output := _output(proof)})
}

updates contains update if {
	some name, run in _counting
	passed := _verdict(run)
	record := object.union({"time": input.time, "policy": input.layer.digest, "passed": passed}, _tree_now(run))
	some update in [_keep(name, run, record), evidence.drop("session", "missed", name)]
}

updates contains evidence.put("session", "missed", name, miss) if some name, miss in _missed

context contains miss if {
	not input.policy.mode == "observe"
	some miss in _missed
}

_finished[name] := run if {
	evidence.ended
	some name, run in input.evidence.call[_key("checks")]
	run.policy == input.layer.digest
}

_counting[name] := run if {
	some name, run in _finished
	run.obstacle == ""
}

_output(proof) := {"kind": "output", "includes": proof.outputIncludes}

_tree_now(run) := {"tree": tree.digest | tree := facts.value(_tree(input.policy.index.proofs[run.key], run.checkout))}

# True for a pass and false for a failure; undefined for a run that shows neither.
_verdict(run) := false if {
	evidence.failed
	run.decisive
} else if {
	evidence.succeeded
	not _shortfall(run)
} else := false if {
	evidence.succeeded
	not input.result.truncated
	facts.value(_output(input.policy.index.proofs[run.key])) == false
}

# Why a run that succeeded is no proof.
_shortfall(run) := sprintf("its output did not include \"%s\"", [proof.outputIncludes]) if {
	proof := input.policy.index.proofs[run.key]
	facts.value(_output(proof)) == false
} else := "files that it is bound to changed while the command ran, or could not be hashed" if {
	input.policy.index.proofs[run.key].unchanged
	not _same_tree(run)
}

_same_tree(run) if _tree_now(run).tree == run.tree[0]

_keep(name, run, record) := object.union(evidence.put("shared", "proof", "run", record), {"doc": _shelf(run.key, run.checkout).doc}) if {
	_outlives_session(run)
} else := evidence.put("session", "passed", name, record)

_outlives_session(run) if input.policy.index.proofs[run.key].unchanged

_outlives_session(_) if input.host == "run"

_missed[name] := miss if {
	some name, run in _finished
	not run.recordsItself
	miss := sprintf("A run of `%s` did not count: %s. Run `%s` as the whole command, or `%s` to pipe it.", [
		_source(run.key), _why_not(run), _source(run.key), host.piped(_source(run.key)),
	])
}

_why_not(run) := run.obstacle if {
	run.obstacle != ""
} else := "the host did not report its exit status" if {
	not "ok" in object.keys(input.result)
} else := _shortfall(run) if {
	evidence.succeeded
}
