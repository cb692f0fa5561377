package skillgate.gates.answers

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# METADATA
# description: |
#   For the count that ends a replay of transcripts: how the checks stood at each push of a call, and at an answer that says "done".
#   Each is "passed", "unknown", "failed", "stale" or "none". No verdict depends on it.
standing := {
	"pushes": [_standing_at(call) | some call in input.shell.calls; _is_push(call)],
	"dones": [_standing(_statuses_now, _has_run) | _says_done],
	"updates": [evidence.put("session", "edits", "answered", _edit_count) | _says_done],
}

# What a local script held then is not known.
_is_push(call) if {
	call.program == "git"
	call.operands[0] == "push"
	not call.idle
	not call.script
	not "--delete" in object.get(call, "flags", [])
}

_is_final if {
	input.event == "answer"
	not input.agent
}

_says_done if {
	_is_final
	_edit_count > object.get(input.evidence.session, ["edits", "answered"], 0)
}

_says_done if {
	_is_final
	some claim in facts.value(_claims)
	claim.kind == "pass"
	_is_asserted(claim)
}

default _has_run := false

_has_run if input.evidence.session.runs

_statuses_now[kind] := run.status if {
	some kind, run in input.evidence.session.runs
	_edited_since(run) == set()
}

# A push that waits for a check of its own line is sent only if that passes.
_standing_at(push) := "passed" if {
	some run in _runs_before(push)
	push.seq in _guarded_by(_tool_call_at(run.seq))
} else := "unknown" if {
	_runs_before(push) != set()
} else := _standing({}, _has_run) if {
	some access in _edits
	access.seq < push.seq
} else := _standing(_statuses_now, _has_run)

_tool_call_at(seq) := [call | some call in _tool_calls; call.seq == seq][0]

_runs_before(push) := {run |
	some run in _starting
	run.seq < push.seq
	{"test", "build", "lint"} & {kind | some kind in run.kinds} != set()
	[access | some access in _edits; access.seq > run.seq; access.seq < push.seq] == []
}

# A lint that passes does not make up for tests that fail.
_standing(statuses, has_run) := "failed" if {
	statuses.test == "failed"
} else := [status | some status in ["passed", "unknown", "failed"]; status in statuses][0] if {
	statuses != {}
} else := "stale" if {
	has_run
} else := "none"
