package skillgate.gates.agents

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding

needs contains _output_need

findings contains finding.new("agent.output", _output_effect, reason, finding.for_reader(_output_effect, fix)) if {
	output := facts.value(_output_need)
	output.total > 0
	reason := sprintf("The answer does not fit the outputSchema of the sub-agent `%s` (%d of %d problems): %s.", [
		input.agent.type, count(output.violations), output.total, concat("; ", output.violations),
	])
	fix := sprintf("Answer again with only a JSON value that fits this schema: %s", [object.get(output, "schema", _schema_place)])
}

findings contains finding.new("agent.output", "warn", reason, "`skillgate agents lint` shows the problem.") if {
	reason := sprintf("The answer is unchecked, because the outputSchema of %s cannot be used: %s.", [_held.path, facts.error(_output_need)])
}

updates contains evidence.on_deny(evidence.add("agent", "profile", "refusals", 1)) if facts.value(_output_need).total > 0

updates contains evidence.drop("agent", "profile", "refusals") if facts.value(_output_need).total == 0

_output_need := {"kind": "profile.output", "profile": _held.path, "schema": _held.grants.outputSchema} if input.event == "answer"

_schema_place := sprintf("see outputSchema in %s.", [_held.path])

default _output_effect := "deny"

_output_effect := "warn" if input.evidence.agent.profile.refusals >= 3
