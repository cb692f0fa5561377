package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.receipt

needs contains need if {
	some file in _outputs(_own)
	some need in [_stat(file), _stat_need(file)]
}

needs contains {"kind": "origin"} if _own

needs contains receipt.summary if _over

default _origin := {}

_origin := facts.value({"kind": "origin"})

# The preflight row is on disk before the action may start.
updates contains object.union(evidence.on_pass(preflight), {"durable": true}) if {
	not _by_user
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
	not _by_user
	some denial in findings
}

updates contains receipt.result(object.union(fields, _history)) if {
	_over
	not _left_to_runner
	fields := {
		"policySha256": input.policy.sha256,
		"evidence": _proved_now != set(),
		"receiptComplete": _complete,
		"receiptError": _receipt_error,
		"wallMs": _wall_ms,
		"sources": _sources,
		"artifacts": _artifacts,
	}
}

# Later steps find the latest complete receipt here. Paths are keys, since one that looks like a secret would be redacted.
updates contains _in_doc(doc, evidence.put("shared", "receipt", "last", latest)) if {
	_complete
	not _left_to_runner
	doc := concat("/", ["cluster/receipt", _ended_action.key, input.root])
	latest := {
		"time": input.time,
		"inputs": {evidence.key([file.path]): _state(file).sha256 | some file in _ended_action.files; file.role != "output"},
		"outputs": {evidence.key([file.path]): file.sha256 | some file in _artifacts},
	}
}

default _history := {}

_history := object.union(object.filter(_run, ["checks", "commit", "skillgateVersion", "vouched"]), {
	"action": object.filter(input.managed.action, ["id", "command", "key", "hypothesis"]),
	"rulings": [object.remove(ruling, ["required"]) | some ruling in input.managed.action.rulings],
}) if {
	_run.action != []
}

_stamp(fact) := [object.get(fact, "bytes", 0), fact.modifiedAt]

_outputs_before[file.path] := _stamp(facts.value(_stat_need(file))) if some file in _outputs(_own)

_described(file) := object.union({"path": file.path}, object.remove(_state(file), ["real"]))

_sources := [object.union(object.remove(file, ["of"]), _described(file)) | some file in _inputs]

_artifacts := [_described(file) | some file in _outputs(_ended_action)]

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

_file_problems contains "The policy changed during the run." if {
	_ended.action == []
	not _ended_check
}

_file_problems contains "An input was stale when the run began." if _ended.stale

_file_problems contains _file_problem(file) if some file in _broken_pins

_file_problems contains sprintf("The input %s changed during the run.", [file.path]) if {
	some file in _inputs
	_ended.made[evidence.key([file.path])] != _hash_of(file)
}

_file_problems contains sprintf("The output %s is missing or cannot be read.", [file.path]) if {
	some file in _outputs(_ended_action)
	_hash_of(file) == ""
}

_file_problems contains sprintf("The output %s is as it was before the run.", [file.path]) if {
	some file in _outputs(_ended_action)
	_stamp(_state(file)) == _ended.outputs[file.path]
}
