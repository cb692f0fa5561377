package skillgate.gates.answers

import data.skillgate.lib.evidence
import data.skillgate.lib.switches

# Which checks are on and how strictly, and what the model is told of them.

context contains _reminder if _reminding

updates contains evidence.put("agent", "answers", "reminded", _summary) if _reminding

# The strictest setting of a check holds, so no layer loosens another. One that only observes gives way to any that acts.
# Of equal ones a locked layer's holds, since the others can be lifted.
_setting[check] := max(ranked)[3] if {
	some check in _names
	ranked := [[wish.acts, _strictness[mode], _is_locked(wish), {"mode": mode, "origin": wish.origin}] |
		some wish in _wishes
		mode := _wished_mode(wish.answers, check)
	]
}

default _is_locked(_) := false

_is_locked(wish) if switches.is_locked(wish.origin)

_wishes contains {"acts": true, "answers": {"mode": input.settings.answerGate}, "origin": {}}

_wishes contains {"acts": acts, "answers": policy.answers, "origin": {"layer": layer}} if {
	some layer, policy in input.policies
	acts := object.get(policy, "mode", "enforce") != "observe"
}

_wished_mode(answers, check) := answers.mode if check in answers.checks

_wished_mode(answers, check) := answers.mode if {
	not answers.checks
	check != "claim"
}

_wished_mode(answers, "claim") := "warn" if {
	not answers.checks
	_strictness[answers.mode]
}

_names := ["claim", "number", "denominator", "unavailable"]

_strictness := {"warn": 1, "block": 2}

_mode := max([[_strictness[setting.mode], setting.mode] | some setting in _setting])[1]

# The claim check alone reads no output.
_reads_output if {
	some check, _ in _setting
	check != "claim"
}

_summary := concat(" ", array.concat([_mode], sort(object.keys(_setting))))

_reminding if {
	input.source == "user"
	_summary != object.get(input.evidence, ["agent", "answers", "reminded"], "")
}

_reminder := concat(" ", array.concat(
	[sprintf("skillgate checks your final answer (mode: %s).", [_mode])],
	[_reminders[check] | some check in _names; _setting[check]],
))

_reminders := {
	"claim": "Say that tests, a build or a lint pass only if they have passed since your last change to code.",
	"number": "A count or a measurement must come from a tool result, or have [unverified] directly before it.",
	"denominator": "A claim that all of something ended well or badly needs its total, as in “All N files are identical”, unless a run of the tests shows it.",
	"unavailable": "A claim that something is unavailable must quote a failed call: the tool's name, the command, and the first line of the output.",
}
