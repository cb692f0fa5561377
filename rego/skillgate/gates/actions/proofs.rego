package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.text

# A check's last run is {time, policy, passed, made}. An agent's belongs to its session, and one through `skillgate run` to the project.

findings contains finding.deny("action.proof", reason, _proof_fix(assertion)) if {
	some action in _launched
	some assertion in action.assertions
	not _passed_at(action, assertion)
	not assertion.command in _handed_checks
	reason := sprintf("This action needs `%s` to have passed, printing \"%s\", and %s.%s", [
		assertion.command, assertion.outputIncludes, _lack(assertion),
		concat("", [concat("", [" ", miss]) | miss := facts.value(_miss_need(assertion)).missed.why]),
	])
}

_handed_checks contains entry.check.command if some entry in _handed

_proof_fix(assertion) := sprintf("Run exactly `%s` in the project root, as a call of its own, then send this command again.", [assertion.command]) if {
	_by_agent
} else := sprintf("Run `%s` first, as the line before this one.", [_through_run(assertion.command)])

needs contains need if {
	some assertion in _assertions
	some need in _proof_needs(assertion)
}

needs contains _miss_need(assertion) if {
	some action in _launched
	some assertion in action.assertions
}

needs contains _includes(assertion) if some assertion in _checked

needs contains _still_running if _ended

_assertions contains assertion if {
	some action in _launched
	some assertion in action.assertions
}

_assertions contains assertion if some assertion in _checked

_checked contains {"command": _ended_check.command, "outputIncludes": expected} if some expected in _ended_check.expects

_miss_need(assertion) := facts.document("session", _miss_doc(assertion.command))

_proof_key(assertion) := evidence.key([input.layer.name, assertion.command, assertion.outputIncludes])

_proof_need(assertion, "session") := facts.document("session", concat("/", ["checked", _proof_key(assertion)]))

_proof_need(assertion, "shared") := facts.document("shared", concat("/", ["cluster/checked", _proof_key(assertion), input.root]))

_proof_needs(assertion) := {_proof_need(assertion, scope) | some scope in ["session", "shared"]}

_last_run(assertion, scope) := facts.value(_proof_need(assertion, scope)).proof.run

updates contains _in_doc(_proof_need(assertion, scope).doc, evidence.put(scope, "proof", "run", run)) if {
	some assertion, passed in _verdicts
	some scope in _proof_scopes(assertion, passed)
	run := {"time": input.time, "policy": input.layer.digest, "passed": passed, "made": _made_hashes}
}

# For `skillgate status`.
updates contains evidence.add("session", "proved", "count", change) if {
	not input.host == "run"
	had := count([assertion | some assertion, _ in _verdicts; _last_run(assertion, "session").passed])
	change := count(_proved_now) - had
	change != 0
}

_verdicts[assertion] := true if some assertion in _proved_now

_verdicts[assertion] := false if {
	some assertion in _checked
	_failed(assertion)
}

_proof_scopes(_, _) := {"shared"} if input.host == "run"

_proof_scopes(assertion, passed) := {"session"} | {"shared" | not passed; _last_run(assertion, "shared")} if not input.host == "run"

_in_doc(doc, update) := object.union(update, {"doc": doc})

# A host without background results says this in place of the output.
_still_running := {"kind": "output", "pattern": `(?m)^(Script|Process) running`}

_succeeded if {
	evidence.succeeded
	facts.value(_still_running) == false
}

# `skillgate run` has seen the process end, whatever it printed.
_succeeded if {
	evidence.succeeded
	_by_runner
}

_includes(assertion) := {"kind": "output", "includes": assertion.outputIncludes}

_proved_now contains assertion if {
	some assertion in _checked
	_succeeded
	_pins_held
	facts.value(_includes(assertion))
}

_pins_held if {
	_ended.pinned
	_broken_pins == set()
	_same_as_made(object.get(_ended, "made", {}))
}

_failed(_) if evidence.failed

_failed(assertion) if {
	_succeeded
	not input.result.truncated
	facts.value(_includes(assertion)) == false
}

# The later of the two. The first release kept passes in the session's own document.
_proof(assertion) := max(runs)[1] if {
	runs := [[run.time, run] | some scope in ["session", "shared"]; run := _last_run(assertion, scope)]
} else := object.union(input.evidence.session.proofs[_proof_key(assertion)], {"passed": true, "made": {}})

_current(assertion) := proof if {
	proof := _proof(assertion)
	proof.passed
	proof.policy == input.layer.digest
	evidence.fresh(proof.time, evidence.ttl)
}

# A queue may take longer than a proof lasts, so a job takes along those that held when it was launched.
_proofs_of(action) := {_proof_key(assertion): _current(assertion) | some assertion in action.assertions}

_carried(assertion) := _taken_over.proofs[_proof_key(assertion)] if {
	_taken_over.definition == _definition(_own)
	not _has_failed(assertion)
}

_has_failed(assertion) if _proof(assertion).passed == false

_has_passed(assertion) if _proof(assertion).passed

_passed_at(action, assertion) := proof.time if {
	proof := _current(assertion)
	_binds(action, proof)
} else := proof.time if {
	proof := _carried(assertion)
	_binds(action, proof)
}

_binds(_, proof) if _same_as_made(proof.made)

_binds(action, _) if not _is_judged(action)

_is_judged(action) if action == _action

_checks_passed := [object.union(assertion, {"passedAt": _moment(_passed_at(_own, assertion))}) | some assertion in _own.assertions]

_moment(ms) := time.format([ms * 1000000, "UTC", "2006-01-02T15:04:05.000Z"])

_lack(assertion) := "there is no such run on the pinned files in this session" if {
	not _has_passed(assertion)
} else := "the policy has changed since it passed" if {
	_proof(assertion).policy != input.layer.digest
} else := "an earlier step has rewritten its input since it passed" if {
	_current(assertion)
} else := sprintf("its last pass was not within the last %s", [text.duration(evidence.ttl)])
