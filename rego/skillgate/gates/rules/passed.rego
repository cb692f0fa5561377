package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.match
import data.skillgate.lib.text

# A `passed` requirement is met by any one of its proofs. This file says why none holds, and judges a work tree without git.
# content.rego judges what git has.

needs contains need if {
	some demand in _unguarded
	some key in demand.require.proofs
	some need in _proof_needs(demand, key)
}

_unmet[demand.rule] contains lack if {
	some demand in _demands
	demand.trigger.checkout == ""
	check := demand.require.passed[0]
	reason := sprintf("This runs outside the project, or in a folder only known at run time, so skillgate cannot tell whether `%s` has passed there.", [check])
	lack := {"sure": false, "reason": reason, "advice": "Name the project's folder in the command, or let the user decide."}
}

_unmet[demand.rule] contains lack if {
	some demand in _unguarded
	gaps := [_gap(demand, key) | some key in demand.require.proofs]
	not null in gaps
	gap := _first_of(gaps, _most_telling)
	lack := _lack(demand.trigger, concat(" ", array.concat([gap.reason], _misses(demand))), object.remove(gap, ["reason", "kind"]))
}

# The kinds of gap. Of several alternatives, the agent hears of the one that it has come nearest to.
_most_telling := ["unfinished", "writer", "differs", "failed", "expired", "never", "unknown"]

_first_of(gaps, kinds) := [gap |
	some kind in kinds
	some gap in gaps
	gap.kind == kind
][0]

# The `passed` requirements that may need a pass from before this call.
_unguarded contains demand if {
	some demand in _demands
	demand.require.proofs
	demand.trigger.checkout != ""
	not _is_guarded_by_words(demand)
	not _only_excepted(demand)
}

# What git sends may differ from what a guarding check sees, so there the content must be asked for.
_is_guarded_by_words(demand) if {
	some key in demand.require.proofs
	not _asks_what_is_sent(demand, key)
	_is_guarded(demand, key)
}

_is_guarded(demand, key) if _writers_between(_proof(key), _guard(demand, key), demand.trigger) == set()

# The last run of the check that must pass for the trigger to run. Its output cannot be known yet.
_guard(demand, key) := max({check.call.seq |
	proof := _proof(key)
	not proof.outputIncludes
	some check in _check_calls
	check.key == key
	_must_pass_before(check.call, demand.trigger.call)
	_is_as_wanted(check)
	match.checkout(check.call.cwd) == demand.trigger.checkout
})

_must_pass_before(check, call) if check.seq in call.after

_must_pass_before(check, call) if call.seq in check.run.guards

_proof_needs(demand, key) := {_shelf(key, demand.trigger.checkout)} | {need |
	_is_judged_by_last_run(demand, key)
	need := _tree_since(key, demand.trigger.checkout)
}

_is_judged_by_last_run(demand, key) if not _content(demand, key).repository

_is_judged_by_last_run(demand, key) if not _last_run(key, demand.trigger.checkout).repository

# Why a proof does not hold; null if it holds.
default _gap(_, _) := {"kind": "unknown", "reason": "The check's files could not be compared.", "advice": "Tell the user."}

_gap(demand, key) := gap if {
	gap := _late_gap(key, _content_need(demand, key))
} else := {"kind": "unknown", "reason": reason, "advice": "Tell the user."} if {
	reason := sprintf("git could not say which files `%s` must have passed on: %s.", [_source(key), facts.error(_content_need(demand, key))])
} else := gap if {
	gap := _lost_gap(demand, key)
} else := gap if {
	gap := _apart_gap(demand, key)
} else := null if {
	_content(demand, key).targets == []
	not _content(demand, key).unforeseen
} else := null if {
	not _is_sent(demand, key)
	_is_guarded(demand, key)
} else := _content_gap(demand, key) if {
	_content(demand, key).repository
} else := _last_run_gap(demand, key)

_last_run_gap(demand, key) := _comes_first(demand, key, writers) if {
	writers := _writers_between(_proof(key), _guard(demand, key), demand.trigger)
	writers != set()
} else := gap if {
	gap := _late_gap(key, _tree_since(key, demand.trigger.checkout))
} else := gap if {
	gap := _late_gap(key, _ready_need(key, demand.trigger.checkout))
} else := _never(demand, key) if {
	not _last_run(key, demand.trigger.checkout)
} else := _failed(demand, key, _holds_files(key, demand.trigger.checkout)) if {
	not _last_run(key, demand.trigger.checkout).passed
} else := gap if {
	gap := _expired(demand, key, _last_run(key, demand.trigger.checkout))
} else := {"kind": "differs", "reason": reason, "step": _run_step(demand)} if {
	reason := _change(key, demand.trigger.checkout)
} else := gap if {
	gap := _writer_gap(demand, key)
} else := null if {
	_files_hold(key, demand.trigger.checkout)
}

_files_hold(key, _) if not _proof(key).unchanged

_files_hold(key, checkout) if _holds_files(key, checkout)

default _holds_files(_, _) := false

_holds_files(key, checkout) if _is_same(facts.value(_tree_since(key, checkout)), _last_run(key, checkout).tree)

_never(demand, key) := {"kind": "never", "reason": sprintf("`%s` has not passed yet.", [_source(key)]), "step": _run_step(demand)}

_failed(demand, key, as_it_is) := {
	"kind": "failed",
	"reason": sprintf("`%s` failed when it last ran.", [_source(key)]),
	"step": sprintf("Fix what it reported. %s", [_run_step(demand)]),
	"failedAsItIs": as_it_is,
}

_expired(demand, key, run) := {"kind": "expired", "reason": reason, "step": _run_step(demand)} if {
	limit := _limit(demand.require)
	not evidence.fresh(run.time, limit)
	reason := sprintf("`%s` has not passed within the last %s.", [_source(key), text.duration(limit)])
} else := {"kind": "expired", "reason": reason, "step": _run_step(demand)} if {
	run.time > input.time
	reason := sprintf("The clock is now earlier than when `%s` passed.", [_source(key)])
}

_limit(requirement) := requirement.within if {
	is_number(requirement.within)
} else := evidence.ttl if {
	not requirement.unchanged
}

_writer_gap(demand, key) := _comes_first(demand, key, writers) if {
	writers := _writers_between(_proof(key), 0, demand.trigger)
	writers != set()
}

_comes_first(demand, key, parts) := {
	"kind": "writer",
	"reason": sprintf("In this command, %s comes first and may change files that `%s` passed on.", [text.some_of(sort(parts), count(parts)), _source(key)]),
	"advice": sprintf("Run that part on its own, then send %s as a call of its own.", [demand.trigger.what]),
}

_change(key, checkout) := sprintf("%s changed after `%s` passed.", [_changed_files(tree), _source(key)]) if {
	not _holds_files(key, checkout)
	tree := facts.value(_tree_since(key, checkout))
} else := sprintf("The files that `%s` passed on cannot be compared: %s.", [_source(key), cause]) if {
	cause := facts.error(_tree_since(key, checkout))
}

_changed_files(tree) := text.some_of(tree.changed, tree.changedCount) if {
	tree.changed != []
} else := "Files"

_run_step(demand) := sprintf("Run %s", [_checks_in_words(demand)])

_checks_in_words(demand) := concat("", [concat(" or ", [sprintf("`%s`", [command]) | some command in demand.require.passed]), where]) if {
	where := _where(_folder(_proof(demand.require.proofs[0]), demand.trigger.checkout))
}

_where(folder) := "" if {
	match.folded(folder) == match.folded(input.cwd)
} else := sprintf(" in %s", [folder])

_misses(demand) := [miss |
	some key in demand.require.proofs
	miss := input.evidence.session.missed[_session_key(key, demand.trigger.checkout)]
]
