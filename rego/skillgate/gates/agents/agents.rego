# METADATA
# description: |
#   agent.profile, agent.tool, agent.turns and agent.output. A sub-agent starts only from a profile that keeps
#   the restrictions, and is held to that profile while it runs.
package skillgate.gates.agents

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding

needs contains _profile_of(input.tool.type) if _starting

needs contains _profile_of(input.agent.type) if _unpinned

needs contains _written(file) if some file in _markdown_writes

findings contains refusal if {
	_starting
	some refusal in _refusals(
		facts.value(_profile_of(input.tool.type)), set(),
		sprintf("The sub-agent `%s` cannot start: its profile breaks a restriction.", [input.tool.type]),
		"Do the work yourself or with another sub-agent, and tell the user what is wrong with the profile.",
	)
}

findings contains refusal if {
	input.event == "tool.before"
	some refusal in _own_refusals
}

findings contains refusal if {
	some file in _markdown_writes
	profile := facts.value(_written(file))
	profile.state != "absent"
	some refusal in _refusals(
		object.union(profile, {"path": file.path}), set(),
		"This would leave a profile in a plugin that breaks a restriction.",
		"Correct those lines and write the file again.",
	)
}

findings contains finding.new("agent.profile", "warn", reason, fix) if {
	fix := "Afterwards, run `skillgate agents lint --source plugin` on it."
	some file in _markdown_writes
	reason := sprintf("The plugin's profile %s cannot be checked before this write: %s.", [file.path, facts.error(_written(file))])
}

# The profile is read once, as hosts do, so a sub-agent gains nothing by editing it.
updates contains evidence.put("agent", "profile", "held", _held) if {
	_unpinned
	_own_refusals == set()
}

# A compaction clears the agent's evidence first.
updates contains evidence.put("agent", "profile", name, value) if {
	input.event == "session.compact"
	some name, value in input.evidence.agent.profile
}

updates contains evidence.put("agent", "skills", evidence.skill_key(name), true) if {
	some name in _held.grants.skills
	_skills_are_due
}

_skills_are_due if _unpinned

_skills_are_due if input.event == "session.compact"

_profile_of(type) := {"kind": "profile", "type": type}

_written(file) := object.union(object.filter(file, ["path", "real", "from"]), {"kind": "profile.written"})

_starting if {
	input.tool.kind == "agent"
	input.tool.type
}

_unpinned if {
	input.agent.type
	not input.evidence.agent.profile.held
}

_markdown_writes contains file if {
	some file in input.writes
	file.op == "write"
	not file.dynamic
	some path in [file.path, file.real]
	endswith(lower(path), ".md")
}

# What the running sub-agent is held to. It is empty for one without a file.
_held := input.evidence.agent.profile.held if {
	not _unpinned
} else := {} if {
	facts.missing(_profile_of(input.agent.type))
} else := object.filter(facts.value(_profile_of(input.agent.type)), ["path", "source", "given", "grants"])

# Its start was not seen. Problems that give it no further powers do not stop work that is under way.
_own_refusals contains refusal if {
	_unpinned
	some refusal in _refusals(
		facts.value(_profile_of(input.agent.type)), {"name", "output-schema"},
		sprintf("The profile of this sub-agent, `%s`, breaks a restriction.", [input.agent.type]),
		"Make no further calls. Say in your answer what is wrong with the profile.",
	)
}

# One finding for each layer that objects, so that a layer in observe mode mutes only its own.
_refusals(profile, overlooked, summary, fix) := {_in_layer(finding.deny("agent.profile", reason, fix), layer) |
	errors := {problem |
		some problem in problems(profile)
		problem.severity == "error"
		not problem.check in overlooked
	}
	some layer in {problem.layer | some problem in errors}
	lines := [_in_words(profile, problem) |
		some problem in _by_line(errors)
		problem.layer == layer
	]
	reason := concat(" ", array.concat([summary], array.slice(lines, 0, 20)))
}

_in_words(profile, problem) := sprintf("%s.", [problem.message]) if {
	profile.given
} else := sprintf("%s:%d: %s.", [profile.path, problem.line, problem.message])

_in_layer(raised, "") := raised

_in_layer(raised, layer) := object.union(raised, {"layer": layer}) if layer != ""
