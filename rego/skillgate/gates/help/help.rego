# METADATA
# description: help.first. Once a toolkit's skill is loaded, its programs run only after their help has been shown.
package skillgate.gates.help

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.help
import data.skillgate.lib.receipt
import data.skillgate.lib.rows

findings contains rows.attributed(finding.deny("help.first", reason, fix), use.row) if {
	some use in help.calls
	use.call.args != []
	not help.only_asks(use.call)
	_applies(use.row)
	not _shown(use.program)
	reason := sprintf("The options of %s differ between versions, and its help has not been shown lately.", [use.call.program])
	fix := sprintf("Run `%s --help` and read it, then send this command again.", [use.call.program])
}

needs contains _usage if _asked

needs contains receipt.summary if _asked

updates contains evidence.put("call", "help", use.program, input.time) if {
	some use in help.calls
	help.asks_for_help(use.call)
}

updates contains evidence.put("session", "help", program, {"time": input.time, "policy": _policy}) if {
	facts.value(_usage)
	some program, _ in _asked
}

updates contains receipt.result({"evidence": facts.value(_usage), "wallMs": input.time - started}) if {
	some started in _asked
}

_asked := input.evidence.call.help if evidence.ended

# Many programs exit with an error after their help, so the text decides. An error that only echoes --help is no usage text.
_usage := {"kind": "output", "pattern": `(?i)\b(usage|options)\s*:|--([a-gi-z]|h[^e]|he[^l])`}

_applies(row) if not row.skills

_applies(row) if {
	some name in row.skills
	evidence.skill_loaded(name)
}

_shown(program) if {
	proof := input.evidence.session.help[program]
	proof.policy == _policy
	evidence.fresh(proof.time, _ttl)
}

_policy := evidence.key([layer.digest | some layer in input.layers])

# A project may shorten the time, but not lengthen it.
_ttl := min(array.concat([_user_ttl], [ttl | ttl := input.policies.project.ttl]))

_user_ttl := min(ttls) if {
	ttls := [input.policies[layer].ttl | some layer in ["system", "user"]]
	ttls != []
} else := evidence.ttl
