package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.text

needs contains need if {
	some demand in _unguarded
	some key in demand.require.proofs
	some need in _proof_needs(key, demand.trigger.checkout)
}

_unmet[demand.rule] contains lack if {
	some demand in _demands
	demand.trigger.checkout == ""
	reason := sprintf("It runs outside the project, or in a folder only known at run time, so no pass of `%s` speaks for it.", [demand.require.passed[0]])
	lack := {"sure": false, "reason": reason, "advice": "Name the project's folder in the command, or let the user decide."}
}

_unmet[demand.rule] contains lack if {
	some demand in _unguarded
	gaps := [_gap(demand, key) | some key in demand.require.proofs]
	not null in gaps
	gap := max(gaps)[1]
	lack := _lack(demand.trigger, concat(" ", array.concat([gap.reason], _misses(demand))), object.remove(gap, ["reason"]))
}

# The `passed` requirements that the line does not meet by itself.
_unguarded contains demand if {
	some demand in _demands
	demand.require.proofs
	demand.trigger.checkout != ""
	not _guarded(demand)
}

# The trigger only runs once the check before it in an && chain has passed. Its output cannot be known yet.
_guarded(demand) if {
	some check in _check_calls
	check.key in demand.require.proofs
	check.call.seq in demand.trigger.call.after
	proof := input.policy.index.proofs[check.key]
	not proof.outputIncludes
	_same_environment(check.call, proof)
	check.call.cwd == _folder(proof, demand.trigger.checkout)
	_writers_between(proof, check.call.seq, demand.trigger) == set()
}

# A checkout's proofs outlive the session. So do those of `skillgate run`, which has no session of the agent's.
_shelf(key, checkout) := facts.document("shared", concat("/", ["proof", input.layer.name, key, checkout]))

_session_key(key, checkout) := evidence.key([input.layer.name, key, checkout])

_proof_needs(key, checkout) := {_shelf(key, checkout)} | {need | need := _tree_since(key, checkout)}

# The latest run that counted, passed or failed.
_last_run(key, checkout) := max(runs)[1] if {
	runs := {[run.time, run] | run := facts.value(_shelf(key, checkout)).proof.run} | {[run.time, run] |
		run := input.evidence.session.passed[_session_key(key, checkout)]
	}
}

_tree(proof, checkout) := {"kind": "tree", "dir": checkout, "globs": proof.unchanged}

_tree_since(key, checkout) := object.union(_tree(input.policy.index.proofs[key], checkout), {"since": _last_run(key, checkout).tree})

# Why a proof does not hold, after a rank that puts the most telling gap first; null if it holds.
default _gap(_, _) := [0, {"reason": "The check's files could not be compared.", "advice": "Tell the user."}]

_gap(demand, key) := [1, {"reason": sprintf("`%s` has not passed yet.", [_source(key)]), "step": _run_step(demand)}] if {
	not _last_run(key, demand.trigger.checkout)
} else := [3, _failure_gap(demand, key)] if {
	not _last_run(key, demand.trigger.checkout).passed
} else := [2, {"reason": sprintf("The policy changed after `%s` passed.", [_source(key)]), "step": _run_step(demand)}] if {
	_last_run(key, demand.trigger.checkout).policy != input.layer.digest
} else := [2, {"reason": reason, "step": _run_step(demand)}] if {
	reason := _expiry(demand, key)
} else := [4, {"reason": reason, "step": _run_step(demand)}] if {
	reason := _change(key, demand.trigger.checkout)
} else := [5, {"reason": reason, "advice": advice}] if {
	writers := _writers_between(input.policy.index.proofs[key], 0, demand.trigger)
	writers != set()
	reason := sprintf("In this command, %s comes first and may change files that `%s` passed on.", [text.some_of(sort(writers), count(writers)), _source(key)])
	advice := sprintf("Run that part on its own, then send %s as a call of its own.", [demand.trigger.what])
} else := null if {
	_files_hold(key, demand.trigger.checkout)
}

_source(key) := input.policy.index.proofs[key].check.source

_files_hold(key, _) if not input.policy.index.proofs[key].unchanged

_files_hold(key, checkout) if facts.value(_tree_since(key, checkout)).digest == _last_run(key, checkout).tree

_failure_gap(demand, key) := {
	"reason": sprintf("`%s` failed when it last ran.", [_source(key)]),
	"step": sprintf("Fix what it reported. %s", [_run_step(demand)]),
	"failedAsItIs": count([true | input.policy.index.proofs[key].unchanged; _files_hold(key, demand.trigger.checkout)]) > 0,
}

_expiry(demand, key) := sprintf("`%s` has not passed within the last %s.", [_source(key), text.duration(limit)]) if {
	limit := _limit(demand.require)
	since := _last_run(key, demand.trigger.checkout).time
	not evidence.fresh(since, limit)
} else := sprintf("The clock is now earlier than when `%s` passed.", [_source(key)]) if {
	_last_run(key, demand.trigger.checkout).time > input.time
}

_limit(requirement) := requirement.within if {
	is_number(requirement.within)
} else := evidence.ttl if {
	not requirement.unchanged
}

_change(key, checkout) := sprintf("%s changed after `%s` passed.", [_changed_files(tree), _source(key)]) if {
	tree := facts.value(_tree_since(key, checkout))
	tree.digest != _last_run(key, checkout).tree
} else := sprintf("The files that `%s` passed on cannot be hashed: %s.", [_source(key), cause]) if {
	cause := facts.error(_tree_since(key, checkout))
}

_changed_files(tree) := text.some_of(tree.changed, tree.changedCount) if {
	tree.changed != []
} else := "Files"

_run_step(demand) := sprintf("Run %s%s", [concat(" or ", [sprintf("`%s`", [command]) | some command in demand.require.passed]), where]) if {
	where := _where(_folder(input.policy.index.proofs[demand.require.proofs[0]], demand.trigger.checkout))
}

_where(folder) := "" if {
	folder == input.cwd
} else := sprintf(" in %s", [folder])

_misses(demand) := [miss |
	some key in demand.require.proofs
	miss := input.evidence.session.missed[_session_key(key, demand.trigger.checkout)]
]
