package skillgate.gates.rules

import data.skillgate.lib.facts
import data.skillgate.lib.match

# A layer's own Rego may ask about a check. That is one more demand, which no rule owns, so it gives no finding.

_demands contains {"trigger": _asked_trigger, "rule": "asked", "require": _asked_check} if input.asked

# METADATA
# description: The answer to `input.asked`, which is provisional while it has needs.
# entrypoint: true
asked := {"mistake": sprintf("policy.json has no check `%s`; name it under \"checks\"", [input.asked.check])} if {
	not _asked_check
} else := {"mistake": sprintf("the command has no call with the seq %v", [input.asked.call])} if {
	not _asked_trigger
} else := {"needs": {need | some need in needs; not facts.answered(need)}, "proof": _asked_proof}

default _asked_proof := {"passed": true}

_asked_proof := {"passed": false, "reason": concat(" ", sort({lack.reason | some lack in lacks})), "fix": _fix(lacks)} if {
	lacks := {lack | some lack in _unmet.asked; not lack.onlyWarns}
	lacks != set()
}

_asked_check := check if {
	check := input.policy.checks[input.asked.check]
} else := [requirement |
	some rule in input.policy.rules
	some requirement in rule.require
	requirement.proofs
	input.asked.check in requirement.passed
][0]

_asked_trigger := {"owner": {}, "sure": true, "what": "this", "seq": 0, "checkout": match.checkout(input.cwd)} if {
	not input.asked.call
} else := _call_hit({"owner": {}, "pattern": {"source": name}}, call, true) if {
	call := _call_by_seq[input.asked.call]
	name := concat(" ", array.concat([call.program], array.slice(object.get(call, "operands", []), 0, 1)))
}
