package skillgate.gates.rules

import data.skillgate.lib.facts

# Files that take too long to hash stop only the calls that must be judged by them, and the fact's error comes with a cure.

# No verdict on this event depends on a brief need, so a slow repository holds the event up only for a moment.
_brief(need) := object.union(need, {"brief": true})

# A push, or a check that has never run outside git, is judged without the work tree. But the agent should not be sent to make a run that cannot count.
needs contains _ready_need(case.key, case.demand.trigger.checkout) if {
	some case in _cases
	_is_sent(case.demand, case.key)
	facts.answered(_passes_need(case.key, case.repository))
	not _pass_of(case)
}

needs contains _ready_need(key, demand.trigger.checkout) if {
	some demand in _unguarded
	some key in demand.require.proofs
	facts.missing(_content_need(demand, key))
	facts.answered(_shelf(key, demand.trigger.checkout))
	not _last_run(key, demand.trigger.checkout)
}

_ready_need(key, checkout) := object.union(_tree(_proof(key), checkout), {"kind": "tree.ready"})

_late_gap(key, need) := {"kind": "unknown", "reason": reason, "instead": _past_error(need)} if {
	facts.cure(need)
	reason := sprintf("`%s` must have passed on the files as they are, but %s.", [_source(key), facts.error(need)])
}

_past_error(need) := sprintf("%s, then %s.", [cure, _again]) if {
	cure := facts.cure(need)
} else := "Tell the user."

# Why a run that succeeded has no hash of its files, at one end or at both.
_unhashed(run) := {"cause": facts.error(need), "fix": sprintf("%s, then run it again.", [facts.cure(need)])} if {
	need := _tree(_proof(run.key), run.checkout)
} else := {"cause": "skillgate had not finished reading its files when it began", "fix": "Run it again."} if {
	run.tree == []
	_tree_now(run)
} else := {"cause": "skillgate could not read the files that it checks", "fix": "Tell the user."}
