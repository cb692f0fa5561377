package skillgate.gates.actions

import data.skillgate.lib.facts
import data.skillgate.lib.finding

findings contains finding.deny("action.pin", _file_problem(file), _repin_fix(file)) if {
	_command
	some file in _broken_pins
}

_broken_pins contains file if {
	some file in _inputs
	not file.from
	_differs(file)
}

# What an earlier step has made has no pin, but the run is bound to its hash.
_broken_pins contains file if {
	some file in _inputs
	facts.cure(_hash_need(file))
}

_differs(file) if {
	facts.answered(_hash_need(file))
	not _matches(file)
}

_matches(file) if _state(file).sha256 == file.sha256

_file_problem(file) := sprintf("%s is pinned, and is missing.", [file.path]) if {
	facts.missing(_hash_need(file))
} else := sprintf("This depends on %s, and %s.", [file.path, facts.error(_hash_need(file))]) if {
	facts.cure(_hash_need(file))
} else := sprintf("%s is pinned, and cannot be hashed: %s.", [file.path, cause]) if {
	cause := facts.error(_hash_need(file))
} else := sprintf("%s does not contain the pinned files: one of them was changed, added or removed.", [file.path]) if {
	_is_set(file)
} else := sprintf("%s is not the pinned file: its SHA-256 starts %s, not %s.", [
	file.path, substring(_state(file).sha256, 0, 12), substring(file.sha256, 0, 12),
])

_repin_fix(file) := fix if {
	fix := _cure_fix(_hash_need(file))
} else := sprintf("Restore %s, or ask the user to accept the change with `skillgate pin --all`.", [file.path])

_cure_fix(need) := sprintf("%s, then send this command again.", [facts.cure(need)])
