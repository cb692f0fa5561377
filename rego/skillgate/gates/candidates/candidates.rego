# METADATA
# description: artifact.candidate. A skill that the router shortlisted must be loaded or set aside before a command or a write.
package skillgate.gates.candidates

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.host

needs contains _skips_need if _pending != {}

needs contains facts.skills([name]) if some name, _ in _pending

findings contains finding.deny("artifact.candidate", reason, fix) if {
	some name in _unhandled
	reason := sprintf("The skill `%s` was suggested for this request, and is neither loaded nor set aside.%s", [name, _refusal(name)])
	fix := sprintf("%s, then send this call again. If it does not fit the task, run `echo 'SKIP %s reason=%s'` instead (reasons: %s).", [
		host.load_skill({"name": name}), name, _usual_reason, concat(", ", input.policy.artifact.candidateReasons),
	])
}

# A waiver holds even if its call is denied, so that several can be given one by one.
updates contains evidence.put("agent", "skipped", _key(name), turn) if {
	some name, turn in _pending
	name in _waived
}

updates contains evidence.record("artifact-deny", {"tool": input.tool.name, "reason": found.reason}) if some found in findings

# Each layer has its own reasons, and so its own waivers. The turn ties a waiver to one shortlist.
_key(name) := concat("/", [input.layer.name, name])

_pending[name] := turn if {
	some name, turn in input.evidence.agent.candidates
	object.get(input.evidence.agent, ["skipped", _key(name)], -1) != turn
	not evidence.skill_loaded(name)
	not _exempt(name)
}

_exempt(name) if {
	some exempt in input.policy.artifact.candidateExempt
	evidence.same_skill(exempt, name)
}

_unhandled contains name if {
	some name, _ in _pending
	not name in _waived
	not _only_reads_skills
}

# Where a host has no skill tool, printing a SKILL.md is how a skill is loaded.
_only_reads_skills if {
	count(input.shell.calls) == 1
	not input.writes
	some file in input.reads
	file.shown
	endswith(file.path, "/SKILL.md")
}

_skips_need := {"kind": "skips"}

_reasons_given(name) := {skip.reason | some skip in facts.value(_skips_need); evidence.same_skill(skip.skill, name)}

_waived contains name if {
	some name, _ in _pending
	some reason in _reasons_given(name)
	reason in input.policy.artifact.candidateReasons
	not _untrue(name, reason)
}

_untrue(name, "not_installed") if facts.value(facts.skills([name]))[0]

_refusal(name) := " It is installed, so `not_installed` is refused." if {
	some reason in _reasons_given(name)
	_untrue(name, reason)
} else := sprintf(" `%s` is not one of this policy's reasons.", [min(_reasons_given(name))]) if {
	count(_reasons_given(name)) > 0
} else := ""

_usual_reason := array.flatten([
	[reason | some reason in input.policy.artifact.candidateReasons; reason == "irrelevant"],
	[reason | some reason in input.policy.artifact.candidateReasons; reason != "not_installed"],
	["not_installed"],
])[0]
