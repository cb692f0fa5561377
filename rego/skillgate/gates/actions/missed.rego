package skillgate.gates.actions

import data.skillgate.lib.evidence

# A check that runs piped, among other calls or in another folder proves nothing. That is said at once, and in the later denial.

updates contains evidence.put("call", "actions", _missed_key, _missing) if _missing != set()

updates contains _in_doc(_miss_doc(check), evidence.put("session", "missed", "why", _miss(check))) if some check in _missed

updates contains _in_doc(_miss_doc(_ended_check.command), evidence.drop("session", "", ""))

context contains _miss(check) if {
	not input.policy.mode == "observe"
	some check in _missed
}

_missing contains check if {
	not _subject
	some check in input.managed.checks
}

_missing contains input.managed.check.command if {
	_command
	not _subject
}

_missed := input.evidence.call.actions[_missed_key] if evidence.ended

_missed_key := concat(":", [input.layer.name, "missed"])

_miss_doc(check) := concat("/", ["checked", evidence.key([input.layer.name, "missed", check])])

_miss(check) := sprintf("A run of `%s` did not count: an action's check must be the whole command, byte for byte, in the project root.", [check])
