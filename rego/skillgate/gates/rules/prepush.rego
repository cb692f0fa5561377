package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# git's pre-push hook has no agent's session. So it judges only the passes that outlive one, and a push that the gate has
# judged as an agent's call is cleared for it: in `check && git push` the pass is not recorded until the line has ended.

_in_git_hook if input.host == "git"

_applies(_, _) if not _in_git_hook

_applies(trigger, requirement) if {
	_in_git_hook
	demand := {"trigger": trigger, "require": requirement}
	_is_for_git_hook(demand)
	not _is_cleared(demand)
}

_is_for_git_hook(demand) if {
	demand.require.unchanged
	demand.trigger.checkout != ""
	_git_command(demand.trigger) == "push"
}

needs contains _clearance(demand) if {
	_in_git_hook
	some demand in _demands
}

_clearance(demand) := facts.document("shared", concat("/", ["cleared", input.layer.name, demand.require.proofs[0], demand.trigger.checkout]))

_is_cleared(demand) if {
	cleared := facts.value(_clearance(demand)).push
	not cleared.denied
	evidence.fresh(cleared.call.time, evidence.ttl)
	_covers(cleared.call, demand)
}

_covers(call, _) if not call.digests

_covers(call, demand) if {
	every target in _content(demand, demand.require.proofs[0]).targets {
		target.digest in call.digests
	}
}

# The prepush gate finds the note in the call's evidence, and ends the clearance with the call.
updates contains update if {
	not _in_git_hook
	some demand in _demands
	_is_for_git_hook(demand)
	clearance := _clearance(demand)
	some update in [
		_in(clearance, evidence.put("shared", "push", "call", _cleared_call(demand))),
		_in(clearance, evidence.drop("shared", "push", "denied")),
		_in(clearance, evidence.on_deny(evidence.put("shared", "push", "denied", true))),
		evidence.put("call", "cleared", clearance.doc, true),
	]
}

_cleared_call(demand) := {"time": input.time} if {
	_has_no_digest_yet(demand, demand.require.proofs[0])
} else := {"time": input.time, "digests": sort({target.digest | some target in _content(demand, demand.require.proofs[0]).targets})}

_has_no_digest_yet(demand, _) if _is_guarded_by_words(demand)

_has_no_digest_yet(demand, key) if _content(demand, key).unforeseen

_has_no_digest_yet(demand, key) if {
	some target in _content(demand, key).targets
	target.pending
}

context contains sprintf("A check counts when an agent runs it, or when you run `skillgate run -- %s`%s.", [demand.require.passed[0], where]) if {
	_in_git_hook
	some demand in _demands
	_unmet[demand.rule]
	where := _where(_folder(_proof(demand.require.proofs[0]), demand.trigger.checkout))
}
