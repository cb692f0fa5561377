# METADATA
# description: |
#   answer.claim, answer.number, answer.denominator and answer.unavailable. What a final answer claims must rest on
#   the session's runs and tool results. The gate is off unless a variable or a layer switches it on.
package skillgate.gates.answers

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.switches

needs contains _claims if _answering

needs contains _waiver if {
	_mode
	input.source == "user"
}

findings contains object.union(finding.new(words.rule, _effect(check), reason, fix), setting.origin) if {
	some check, setting in _setting
	not _is_freed(setting)
	_issues_of(check) != []
	words := _checks[check]
	fix := finding.for_reader(_effect(check), words.fix)
	reason := _reason(check, _worst(_issues_of(check)))
}

updates contains evidence.on_deny(evidence.put("agent", "answers", "refused", {"turn": evidence.turn, "count": _refusals + 1})) if _blocks

# The waiver frees the answer to the prompt that holds it, once in a session.
updates contains evidence.put("session", "answers", "waivedTurn", evidence.turn + 1) if {
	facts.value(_waiver) == true
	not input.evidence.session.answers.waiverUsed
}

updates contains evidence.on_pass(evidence.put("session", "answers", "waiverUsed", true)) if _waived

updates contains evidence.on_deny(_record(_blocks)) if _answering

updates contains evidence.on_pass(_record(false)) if _answering

_check_of := {"pass": "claim", "number": "number", "universal": "denominator", "unavailable": "unavailable"}

_checks := {
	"claim": {
		"rule": "answer.claim",
		"logged": "claim",
		"fix": "Run it on the code as it is now and report how it ends, or say what fails or what you have not run.",
	},
	"number": {
		"rule": "answer.number",
		"logged": "number-source",
		"reason": "No tool result of this session shows the number in %s. What the agent itself printed or wrote does not count.",
		"fix": "Measure it with a tool and answer with that number, or leave it out, or put [unverified] directly before it.",
	},
	"denominator": {
		"rule": "answer.denominator",
		"logged": "denominator",
		"reason": "%s is a claim about all items, but no tool result shows how many there are.",
		"fix": "Give the total from a tool result, as in “All N files are identical” or “分母=N”, or say only what you checked.",
	},
	"unavailable": {
		"rule": "answer.unavailable",
		"logged": "unavailable-evidence",
		"reason": "%s is a claim that something is unavailable, without failed calls of this turn to show it.",
		"fix": concat(" ", [
			"Try it. In the same paragraph quote a failed call's tool name, its command or path, and the first line of its output;",
			"to say that nothing works, quote two different ones. Or drop the claim.",
		]),
	},
}

_reason("claim", issues) := concat(" ", {sprintf("The answer says “%s”, but %s.", [issue.trigger, _why_unbacked(issue)]) | some issue in issues})

_reason(check, issues) := sprintf(_checks[check].reason, [concat(", ", {sprintf("“%s”", [issue.trigger]) | some issue in issues})])

_answering if {
	input.event == "answer"
	_mode
}

default _claims := {"kind": "answer.claims", "onlyPasses": true}

_claims := {"kind": "answer.claims", "doc": _document} if _reads_output

_waiver := {"kind": "answer.waiver"}

_waived if {
	_answering
	not input.agent
	input.evidence.session.answers.waivedTurn == evidence.turn
	not input.evidence.session.answers.waiverUsed
}

_is_freed(setting) if {
	_waived
	not switches.is_locked(setting.origin)
}

_issues := [claim |
	some claim in facts.value(_claims)
	_setting[_check_of[claim.kind]]
	_is_asserted(claim)
	not _is_supported(claim)
]

_issues_of(check) := [issue |
	some issue in _issues
	_check_of[issue.kind] == check
]

_signs := data.skillgate.gates.answers.signs

_is_asserted(claim) if {
	not _is_plain_number(claim)
	every sign in object.get(claim, "signs", []) {
		not sign in _signs.dismissing[claim.kind]
	}
}

_is_plain_number(claim) if {
	claim.kind == "number"
	not _is_strong(claim)
}

_is_supported(claim) if _is_backed(claim)

_is_supported(claim) if claim.source

_is_supported(claim) if claim.marked

_is_supported(claim) if claim.failures >= 2

_is_supported(claim) if {
	claim.failures == 1
	not _is_strong(claim)
}

# A strong claim has the wording of a measurement, of a result for all, or of nothing being available.
_is_strong(claim) if {
	some sign in claim.signs
	sign in _signs.strong
}

# Older rows of the ledger have the grade in the fact.
_is_strong(claim) if claim.strong

_is_hard(claim) if claim.kind == "pass"

# Once some output has been forgotten, a number may have a source that is no longer known.
_is_hard(claim) if {
	_is_strong(claim)
	not input.evidence.session.answers.incomplete
}

_hard(issues) := [issue |
	some issue in issues
	_is_hard(issue)
]

_worst(issues) := issues if {
	_hard(issues) == []
} else := _hard(issues)

default _refusals := 0

_refusals := input.evidence.agent.answers.refused.count if input.evidence.agent.answers.refused.turn == evidence.turn

default _effect(_) := "warn"

_effect(check) := "deny" if {
	_setting[check].mode == "block"
	_hard(_issues_of(check)) != []
	_refusals < 3
}

default _blocks := false

_blocks if {
	some check, setting in _setting
	not _is_freed(setting)
	_effect(check) == "deny"
}

default _severity(_) := "soft"

_severity(claim) := "hard" if _is_hard(claim)

_record(blocked) := evidence.record("answer-gate", {
	"mode": _mode,
	"blocked": blocked,
	"exempt": [true | _waived] != [],
	"ok": _issues == [],
	"issues": [object.union(object.filter(claim, ["paragraph", "trigger", "value", "snippet"]), graded) |
		some claim in _issues
		graded := {"rule": _checks[_check_of[claim.kind]].logged, "severity": _severity(claim)}
	],
	"matches": [{"paragraph": claim.paragraph, "value": claim.value, "toolCallId": claim.source} | some claim in facts.value(_claims)],
})
