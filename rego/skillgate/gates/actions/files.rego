package skillgate.gates.actions

import data.skillgate.lib.facts

# A path is taken for a file first, and for a folder or a glob only if it is none.

_hash_needs(file) := {_gathered(file)} if {
	file.of
} else := {facts.file(file.path), {"kind": "files", "path": file.path}} if {
	_is_set(file)
} else := {facts.file(file.path)}

_hash_need(file) := _gathered(file) if {
	file.of
} else := {"kind": "files", "path": file.path} if {
	_is_set(file)
} else := facts.file(file.path)

_gathered(file) := {"kind": "files", "path": file.path, "layer": input.layer.name, "of": file.of}

_is_set(file) if {
	facts.missing(facts.file(file.path))
	_is_glob(file.path)
}

_is_set(file) if facts.value(_stat(file)).folder

_is_glob(path) if regex.match(`[*?\[{]`, path)

_stat(file) := {"kind": "stat", "path": file.path}

needs contains need if {
	some file in _hashed
	some need in _hash_needs(file)
}

needs contains _stat(file) if {
	some file in _hashed
	facts.error(facts.file(file.path))
}

_hashed contains file if some file in _inputs

_hashed contains file if some file in _outputs(_ended_action)

_hashed contains ruling if some ruling in _action.rulings

_state(file) := facts.value(_hash_need(file))

_stat_need(file) := {"kind": "files.stat", "path": file.path} if {
	facts.value(_stat(file)).folder
} else := {"kind": "files.stat", "path": file.path} if {
	facts.missing(_stat(file))
	_is_glob(file.path)
} else := _stat(file)

_outputs(action) := [file | some file in action.files; file.role == "output"]

# What the action or the check of this call reads, before it and after it.
_inputs contains file if {
	some subject in _subjects
	some file in subject.files
	file.role != "output"
}

_subjects contains _action

_subjects contains _check

_subjects contains _ended_action

_subjects contains _ended_check
