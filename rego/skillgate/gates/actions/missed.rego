package skillgate.gates.actions

import data.skillgate.lib.evidence

# A check that runs piped, among other calls or in another folder proves nothing. That is said at once, and in the later denial.

updates contains evidence.put("call", "actions", _missed_key, _missing) if _missing != set()

updates contains evidence.put("session", "missed", _miss_key(check), _miss(check)) if some check in _missed

updates contains evidence.drop("session", "missed", _miss_key(assertion.command)) if {
	some assertion in _checked
	input.evidence.session.missed[_miss_key(assertion.command)]
}

context contains _miss(check) if {
	not input.policy.mode == "observe"
	some check in _missed
}

_missing contains check if {
	not _tracked
	some check in ({_command} | {call.text | some call in input.shell.calls; not call.script})
	input.policy.index.assertions[check]
}

_missed := input.evidence.call.actions[_missed_key] if evidence.ended

_missed_key := concat(":", [input.layer.name, "missed"])

_miss_key(check) := evidence.key([input.layer.name, "assertion", check])

_miss(check) := sprintf("A run of `%s` did not count: an action's check must be the whole command, byte for byte, in the project root.", [check])
