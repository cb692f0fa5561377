# artifact.claim. A write or a registered command comes with a claim, its best counter-example, a check and a verdict.
package skillgate.gates.artifact

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.host

needs contains _claim if _claim_due

needs contains _claim if _states_claim

findings contains finding.deny("artifact.claim", reason, fix) if {
	_claim_due
	not evidence.skill_loaded(_gate.skill)
	reason := sprintf("This call needs a claim record, and the skill `%s` is not loaded.", [_gate.skill])
	fix := sprintf("%s, then send this call again.", [host.load_skill({"name": _gate.skill})])
}

findings contains finding.deny("artifact.claim", _claim_fault(_record), _claim_fix) if _claim_due

# A record that stands alone in a command waits for the next call that needs one, and serves only that.
updates contains evidence.on_pass(evidence.put("agent", "claims", input.layer.name, _own_record)) if {
	_states_claim
	count(_own_record) == 4
	not _claim_fault(_own_record)
}

updates contains evidence.on_pass(evidence.drop("agent", "claims", input.layer.name)) if {
	_claim_due
	not _states_claim
	input.evidence.agent.claims[input.layer.name]
}

updates contains evidence.on_pass(evidence.record("claim", object.union(_record, fields))) if {
	_claim_due
	not _states_claim
	not _claim_fault(_record)
	count(_record) == 4
	fields := {"layer": input.layer.name, "ledger": object.get(_gate, "ledger", ""), "target": _claim_target}
}

_gate := _section.claimGate

_claim := {"kind": "claim"}

_claim_due if {
	_gate.write
	_by_write_tool
}

_claim_due if {
	_gate.registeredActions
	_action
}

_claim_due if {
	_gate.shells
	input.tool.kind == "shell"
}

_states_claim if {
	_gate
	regex.match(`(?i)verdict|判定|结论`, input.tool.command)
	not input.writes
	every call in input.shell.calls {
		lower(call.program) in {":", "true", "echo", "printf", "cat", "write-output"}
	}
}

_own_record := facts.value(_claim)

# An edited file may still hold an older record, so one stated just now comes first.
_record := stated if {
	not _states_claim
	stated := input.evidence.agent.claims[input.layer.name]
} else := _own_record

_claim_fault(record) := sprintf("This call needs a claim record, which lacks %s.", [concat(", ", lacking)]) if {
	lacking := [upper(field) | some field in ["claim", "counter", "check", "verdict"]; not record[field]]
	lacking != []
} else := sprintf("The claim record's verdict `%s` is not one of those allowed.", [record.verdict]) if {
	not record.verdict in _gate.verdicts
}

_claim_fix := concat(" ", [
	"Put these four lines into the text, or first send them alone as a shell command:",
	"`# CLAIM: what you assert`, `# COUNTER: the strongest counter-example`, `# CHECK: how you tested it`,",
	sprintf("`# VERDICT: %s`. Then send this call again.", [concat(" or ", _gate.verdicts)]),
])

_claim_target := substring(input.tool.command, 0, 240) if {
	input.tool.kind == "shell"
} else := concat(", ", [file.path | some file in input.writes])
