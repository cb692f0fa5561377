package skillgate.gates.answers

import data.skillgate.lib.evidence

# The calls that write code are counted, and a run remembers the count, so that an answer can tell which came last.

updates contains evidence.on_pass(evidence.add("session", "edits", "count", 1)) if _edits != set()

updates contains evidence.on_pass(evidence.put("session", "edits", "last", _edit_of(min(files)))) if {
	files := {access.realRel | some access in _edits; not _is_kept_apart(access)}
}

# A file that the session created is noted apart, so that removing a scratch file takes its writes back.
updates contains evidence.on_pass(evidence.put("session", "created", _file_key(access), _edit_of(access.realRel))) if {
	some access in _edits
	_is_kept_apart(access)
}

updates contains evidence.on_pass(evidence.drop("session", "created", _file_key(access))) if {
	some access in _code_accesses
	access.op != "write"
	_created[_file_key(access)]
}

updates contains evidence.on_pass(evidence.drop("agent", "runs", "")) if {
	input.evidence.agent.runs
	_edits != set()
}

_code_accesses contains access if {
	_mode
	some access in input.writes
	access.op in {"write", "delete", "move", "trash"}
	_is_code(lower(access.realRel))
	not _is_by_a_run(access)
}

_code := data.skillgate.gates.answers.code

_is_code(path) if {
	parts := split(path, "/")
	_is_code_name(parts[count(parts) - 1])
	every folder in array.slice(parts, 0, count(parts) - 1) {
		not folder in _code.exceptFolders
	}
}

_is_code_name(name) if name in _code.names

_is_code_name(name) if {
	parts := split(name, ".")
	count(parts) > 1
	parts[count(parts) - 1] in _code.extensions
}

# What a formatter rewrites behaves as before.
_is_by_a_run(access) if {
	some call in _tool_calls
	call.seq <= access.seq
	access.seq <= object.get(call, "last", call.seq)
}

_edits contains access if {
	some access in _code_accesses
	access.op == "write"
	not _is_removed_later(access)
}

_edits contains access if {
	some access in _code_accesses
	access.op != "write"
	access.exists
	not _created[_file_key(access)]
}

_is_removed_later(access) if {
	some other in _code_accesses
	other.op != "write"
	other.real == access.real
	other.seq > access.seq
}

default _created := {}

_created := input.evidence.session.created

_is_kept_apart(access) if _created[_file_key(access)]

_is_kept_apart(access) if {
	not access.exists
	not access.dynamic
	count(_created) + count(_edits) <= _code.createdKept
}

_file_key(access) := evidence.key([access.real])

default _edit_count := 0

_edit_count := input.evidence.session.edits.count

_edit_of(file) := {"count": _edit_count + 1, "file": file}

_noted_edits contains input.evidence.session.edits.last

_noted_edits contains edit if some edit in _created

_edited_since(run) := {edit.file | some edit in _noted_edits; edit.count > run.edits}
