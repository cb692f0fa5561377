package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.host
import data.skillgate.lib.reads

needs contains facts.skills([demand.require.skill]) if some demand in _unskilled

needs contains need if {
	some demand in _demands
	some path in _copies(demand)
	some need in reads.needs_for(path)
}

_unskilled contains demand if {
	some demand in _demands
	demand.require.skill
	not _is_remedy(demand.rule)
	not evidence.skill_loaded(demand.require.skill)
}

_unmet[demand.rule] contains _lack(demand.trigger, reason, {"step": host.load_skill(skill)}) if {
	some demand in _unskilled
	name := demand.require.skill
	skill := array.concat(facts.value(facts.skills([name])), [{"name": name}])[0]
	reason := sprintf("The skill `%s` is not loaded.", [skill.name])
}

_unmet[demand.rule] contains _unread(demand) if {
	some demand in _demands
	not _is_remedy(demand.rule)
	not _place_has_none(demand)
	every path in _copies(demand) {
		not reads.done(path)
	}
}

# A rule about all tools or all reads must let through the very calls that it asks for.
_is_remedy(position) if {
	some requirement in input.policy.rules[position].require
	evidence.same_skill(input.tool.skill, requirement.skill)
}

_is_remedy(position) if {
	[file] := input.reads
	file.shown
	not input.writes
	not input.shell.calls[1]
	some requirement in input.policy.rules[position].require
	trim_prefix(requirement.read, "./") in object.filter(file, ["rel", "path"])
}

# Not every folder of an `each` has the file, and a new file has nothing to read.
_place_has_none(demand) if {
	contains(demand.require.read, input.policy.rules[demand.rule].place)
	reads.absent(demand.require.read)
}

# In a worktree, its own copy of the file will do as well.
_copies(demand) := {demand.require.read, concat("/", [demand.trigger.checkout, demand.require.read])} if {
	not demand.trigger.checkout in {"", input.root}
	not regex.match(`^([/~]|[A-Za-z]:)`, demand.require.read)
} else := {demand.require.read}

_unread(demand) := _lack(demand.trigger, reason, {"advice": "Ask the user to restore that file or to correct the rule."}) if {
	reads.absent(demand.require.read)
	reason := sprintf("%s must be read first, and does not exist.", [demand.require.read])
} else := _lack(demand.trigger, reason, {"step": host.read_file(_as_on_disk(demand.require.read))}) if {
	reason := sprintf("%s has not been read in full, in its current version.", [demand.require.read])
}

# The policy may have an accented name in another Unicode form, by which the agent could not open the file.
_as_on_disk(path) := real if {
	regex.match(`[^[:ascii:]]`, path)
	real := facts.value(facts.file(path)).real
	not endswith(real, path)
} else := path
