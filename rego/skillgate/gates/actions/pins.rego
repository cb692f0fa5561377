package skillgate.gates.actions

import data.skillgate.lib.facts
import data.skillgate.lib.finding

needs contains facts.file(file.path) if some file in _pins

findings contains finding.deny("action.pin", _file_problem(file), _repin_fix(file)) if {
	_command
	some file in _broken_pins
}

# The pinned files of every action that this call runs or checks, before it and after it.
_pins contains file if {
	some position in _positions
	some file in input.policy.actions[position].files
	file.role != "output"
}

_positions contains _position

_positions contains position if some position in _citing

_positions contains position if some position in array.concat(_ended.action, _ended.citing)

_broken_pins contains file if {
	some file in _pins
	_differs(file)
}

_differs(file) if {
	facts.answered(facts.file(file.path))
	not _matches(file)
}

_matches(file) if facts.value(facts.file(file.path)).sha256 == file.sha256

_file_problem(file) := sprintf("%s is pinned, and is missing.", [file.path]) if {
	facts.missing(facts.file(file.path))
} else := sprintf("%s is pinned, and cannot be hashed: %s.", [file.path, cause]) if {
	cause := facts.error(facts.file(file.path))
} else := sprintf("%s is not the pinned file: its SHA-256 starts %s, not %s.", [
	file.path, substring(facts.value(facts.file(file.path)).sha256, 0, 12), substring(file.sha256, 0, 12),
])

_repin_fix(file) := sprintf("Restore %s, or ask the user to accept the change with `skillgate pin --all`.", [file.path])
