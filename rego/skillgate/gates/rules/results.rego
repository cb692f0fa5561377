package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.host

# After a check, this records its pass or its failure, or says at once why it did not count.

needs contains need if {
	some run in _counting
	proof := _proof(run.key)
	some need in ({tree | tree := _tree(proof, run.checkout)} | {output | output := _output(proof)})
}

needs contains _passes_need(run.key, _tree_now(run).repository) if some run in _counting

updates contains update if {
	some name, run in _counting
	record := object.union({"time": input.time, "passed": _verdict(run)}, _files_now(run))
	some update in [_keep(name, run, record), evidence.drop("session", "missed", name)]
}

updates contains update if {
	some run in _counting
	_verdict(run)
	some update in _keeping(run.key, _tree_now(run))
}

# A failure ends only the pass on the same content, as it was at either end of the run.
updates contains update if {
	some run in _counting
	_verdict(run) == false
	tree := _tree_now(run)
	some digest in array.concat(run.tree, [tree.digest])
	some update in _dropping(run.key, tree.repository, _pass_name(digest))
}

updates contains evidence.put("session", "missed", name, miss) if some name, miss in _missed

context contains miss if {
	not input.policy.mode == "observe"
	some miss in _missed
}

_finished[name] := run if {
	evidence.ended
	some name, run in input.evidence.call[_key("checks")]
	_proof(run.key)
}

_counting[name] := run if {
	some name, run in _finished
	run.obstacle == ""
}

_output(proof) := {"kind": "output", "includes": proof.outputIncludes}

_tree_now(run) := facts.value(_tree(_proof(run.key), run.checkout))

_files_now(run) := object.union({"tree": tree.digest}, object.filter(tree, ["state", "repository"])) if {
	tree := _tree_now(run)
} else := {}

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
	facts.value(_output(_proof(run.key))) == false
}

# Why a run that succeeded is no proof.
_shortfall(run) := sprintf("its output did not include \"%s\"", [proof.outputIncludes]) if {
	proof := _proof(run.key)
	facts.value(_output(proof)) == false
} else := "files that it is bound to changed while the command ran, or could not be hashed" if {
	_proof(run.key).unchanged
	not _same_tree(run)
}

_same_tree(run) if _tree_now(run).digest == run.tree[0]

_keep(name, run, record) := _in(_shelf(run.key, run.checkout), evidence.put("shared", "proof", "run", record)) if {
	_outlives_session(run)
} else := evidence.put("session", "passed", name, record)

_outlives_session(run) if _proof(run.key).unchanged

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
