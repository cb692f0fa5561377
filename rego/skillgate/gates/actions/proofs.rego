package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.text

findings contains finding.deny("action.proof", reason, fix) if {
	some assertion in _action.assertions
	not _proved(assertion)
	reason := sprintf("This action needs `%s` to have passed, printing \"%s\", and %s.%s", [
		assertion.command, assertion.outputIncludes, _lack(assertion),
		concat("", [concat("", [" ", miss]) | miss := input.evidence.session.missed[_miss_key(assertion.command)]]),
	])
	fix := sprintf("Run exactly `%s` in the project root, as a call of its own, then send this command again.", [assertion.command])
}

needs contains _includes(assertion) if some assertion in _checked

needs contains _still_running if _ended

updates contains evidence.put("session", "proofs", _proof_key(assertion), proof) if {
	proof := {"time": input.time, "policy": input.layer.digest}
	some assertion in _proved_now
}

updates contains evidence.drop("session", "proofs", _proof_key(assertion)) if {
	some assertion in _checked
	_failed(assertion)
}

# A host without background results says this in place of the output.
_still_running := {"kind": "output", "pattern": `(?m)^(Script|Process) running`}

_succeeded if {
	evidence.succeeded
	facts.value(_still_running) == false
}

_includes(assertion) := {"kind": "output", "includes": assertion.outputIncludes}

_checked contains assertion if {
	some position in _ended.citing
	some assertion in input.policy.actions[position].assertions
	evidence.key([assertion.command]) == _ended.command
}

_proved_now contains assertion if {
	some assertion in _checked
	_succeeded
	_pins_held
	facts.value(_includes(assertion))
}

_pins_held if {
	_ended.pinned
	_broken_pins == set()
}

_failed(_) if evidence.failed

_failed(assertion) if {
	_succeeded
	not input.result.truncated
	facts.value(_includes(assertion)) == false
}

_proof_key(assertion) := evidence.key([input.layer.name, assertion.command, assertion.outputIncludes])

_proof(assertion) := input.evidence.session.proofs[_proof_key(assertion)]

_proved(assertion) if {
	_proof(assertion).policy == input.layer.digest
	evidence.fresh(_proof(assertion).time, evidence.ttl)
}

_lack(assertion) := "the policy has changed since it did" if {
	_proof(assertion).policy != input.layer.digest
} else := sprintf("its last pass was not within the last %s", [text.duration(evidence.ttl)]) if {
	_proof(assertion)
} else := "there is no such run on the pinned files in this session"
