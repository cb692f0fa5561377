package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.receipt

needs contains _stat(file) if some file in _outputs(_action)

needs contains facts.file(file.path) if some file in _outputs(_ended_action)

needs contains receipt.summary if {
	_run
	evidence.ended
}

# The preflight row is on disk before the action may start.
updates contains object.union(evidence.on_pass(preflight), {"durable": true}) if {
	preflight := evidence.record("compliance-preflight", {
		"commandSha256": input.tool.digest,
		"policySha256": input.policy.sha256,
		"hypothesis": object.get(_action, "hypothesis", null),
		"abortWhen": object.get(_action, "abortWhen", null),
		"estimates": _action.estimates,
		"warnings": [warning | some warning in _provenance_warnings],
		"files": _sources,
	})
}

updates contains evidence.record("compliance-deny", {"commandSha256": input.tool.digest, "reason": denial.reason}) if {
	some denial in findings
}

updates contains receipt.result(fields) if {
	_run
	evidence.ended
	fields := {
		"policySha256": input.policy.sha256,
		"evidence": _proved_now != set(),
		"receiptComplete": _complete,
		"receiptError": _receipt_error,
		"wallMs": _wall_ms,
		"sources": _sources,
		"artifacts": [_described(file) | some file in _outputs(_ended_action)],
	}
}

_ended_action := input.policy.actions[_ended.action[0]]

_outputs(action) := [file | some file in action.files; file.role == "output"]

_stat(file) := {"kind": "stat", "path": file.path}

_stamp(fact) := [fact.bytes, fact.modifiedAt]

_outputs_before[file.path] := _stamp(facts.value(_stat(file))) if some file in _outputs(_action)

_described(file) := object.union({"path": file.path}, object.remove(facts.value(facts.file(file.path)), ["real"]))

_sources := [object.union(file, _described(file)) | some file in _pins]

default _complete := false

_complete if {
	_succeeded
	_outputs(_ended_action) != []
	_pins_held
	_file_problems == set()
}

default _receipt_error := null

_receipt_error := concat(" ", _file_problems) if _file_problems != set()

_file_problems contains "The policy changed during the run." if not _ended

_file_problems contains _file_problem(file) if some file in _broken_pins

_file_problems contains sprintf("The output %s is missing or cannot be read.", [file.path]) if {
	some file in _outputs(_ended_action)
	not facts.value(facts.file(file.path))
}

_file_problems contains sprintf("The output %s is as it was before the run.", [file.path]) if {
	some file in _outputs(_ended_action)
	_stamp(facts.value(facts.file(file.path))) == _ended.outputs[file.path]
}
