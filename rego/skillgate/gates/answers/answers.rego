# METADATA
# description: |
#   answer.number, answer.denominator and answer.unavailable. What a final answer claims must rest on
#   the session's tool results. The gate is off unless a variable or a layer switches it on.
package skillgate.gates.answers

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding

needs contains _claims if _answering

needs contains _waiver if {
	_mode
	input.source == "user"
}

findings contains object.union(finding.new(check.rule, _effect(issues), reason, check.fix), _setting.origin) if {
	not _waived
	some kind, check in _checks
	issues := [issue |
		some issue in _issues
		issue.kind == kind
	]
	issues != []
	reason := sprintf(check.reason, [concat(", ", {sprintf("“%s”", [issue.trigger]) | some issue in _worst(issues)})])
}

context contains _reminder if _reminding

updates contains evidence.put("agent", "answers", "reminded", _mode) if _reminding

updates contains evidence.on_deny(evidence.put("agent", "answers", "refused", {"turn": evidence.turn, "count": _refusals + 1})) if _blocks

# The waiver frees the answer to the prompt that holds it, once in a session.
updates contains evidence.put("session", "answers", "waivedTurn", evidence.turn + 1) if {
	facts.value(_waiver) == true
	not input.evidence.session.answers.waiverUsed
}

updates contains evidence.on_pass(evidence.put("session", "answers", "waiverUsed", true)) if _waived

updates contains evidence.on_deny(_record(_blocks)) if _answering

updates contains evidence.on_pass(_record(false)) if _answering

_checks := {
	"number": {
		"rule": "answer.number",
		"logged": "number-source",
		"reason": "No tool result of this session shows the number in %s. What you printed or wrote yourself is no source.",
		"fix": "Measure it with a tool and answer with that number, or leave it out, or put [unverified] directly before it.",
	},
	"universal": {
		"rule": "answer.denominator",
		"logged": "denominator",
		"reason": "%s is a claim about all, without a total that a tool result shows.",
		"fix": "Give the total from a tool result, as in “All N tests passed” or “分母=N”, or say only what you checked.",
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

_reminder := concat(" ", [
	sprintf("skillgate checks your final answer (mode: %s). Each number must come from a tool result, or have [unverified] directly before it.", [_mode]),
	"A claim about all needs its total, as in “All N tests passed”.",
	"A claim that something is unavailable must quote a failed call: the tool's name, the command, and the first line of the output.",
])

_reminding if {
	input.source == "user"
	_mode != object.get(input.evidence, ["agent", "answers", "reminded"], "")
}

# The strictest setting holds, so no layer loosens another. One that only observes gives way to any that acts.
_setting := max(_settings)[2]

_settings contains [true, strictness, {"mode": input.settings.answerGate, "origin": {}}] if {
	strictness := _strictness[input.settings.answerGate]
}

_settings contains [acts, strictness, {"mode": policy.answers.mode, "origin": {"layer": layer}}] if {
	some layer, policy in input.policies
	strictness := _strictness[policy.answers.mode]
	acts := object.get(policy, "mode", "enforce") != "observe"
}

_strictness := {"warn": 1, "block": 2}

_mode := _setting.mode

_answering if {
	input.event == "answer"
	_mode
}

_claims := {"kind": "answer.claims", "doc": _document}

_waiver := {"kind": "answer.waiver"}

_waived if {
	_answering
	not input.agent
	input.evidence.session.answers.waivedTurn == evidence.turn
	not input.evidence.session.answers.waiverUsed
}

_issues := [claim |
	some claim in facts.value(_claims)
	not _is_supported(claim)
]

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
	weakening := data.skillgate.gates.answers.strongUnless[sign]
	every other in weakening {
		not other in claim.signs
	}
}

# Older rows of the ledger have the grade in the fact.
_is_strong(claim) if claim.strong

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

_effect(issues) := "deny" if {
	_mode == "block"
	_hard(issues) != []
	_refusals < 3
}

default _blocks := false

_blocks if {
	not _waived
	_effect(_issues) == "deny"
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
		graded := {"rule": _checks[claim.kind].logged, "severity": _severity(claim)}
	],
	"matches": [{"paragraph": claim.paragraph, "value": claim.value, "toolCallId": claim.source} | some claim in facts.value(_claims)],
})
