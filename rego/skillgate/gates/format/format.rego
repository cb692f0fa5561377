# METADATA
# description: format.skill. Code that works on a file format needs that format's skill first, if one is installed.
package skillgate.gates.format

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.host
import data.skillgate.lib.rows
import data.skillgate.lib.switches

needs contains facts.skills(use.row.skills) if some use in _unskilled

findings contains rows.attributed(finding.deny("format.skill", reason, fix), demand.row) if {
	some demand in _demands
	not _given_up(demand)
	reason := sprintf("This command works on %s files (%s), and the skill `%s` is not loaded.", [
		demand.row.name, concat(", ", demand.signs), demand.skill.name,
	])
	fix := sprintf("%s, then send this command again, unchanged.", [host.load_skill(demand.skill)])
}

# "denials" is the count towards giving up, which a load resets; "denied" is the session's total.
updates contains evidence.on_deny(evidence.add("session", section, evidence.skill_key(demand.skill.name), 1)) if {
	some demand in _demands
	not _given_up(demand)
	some section in ["denials", "denied"]
}

updates contains evidence.drop("session", "denials", skill) if {
	some skill, _ in input.evidence.session.denials
	some loaded in evidence.skills_now_loaded
	evidence.same_skill(loaded, skill)
}

updates contains evidence.record(_stage(demand), {"skill": demand.skill.name}) if some demand in _demands

updates contains evidence.record("gate-skip", {"skill": use.row.skills[0]}) if {
	some use in _unskilled
	facts.value(facts.skills(use.row.skills)) == []
}

_stage(demand) := "gate-giveup" if {
	_given_up(demand)
} else := "gate-deny"

_given_up(demand) if {
	not switches.is_locked(demand.row)
	object.get(input.evidence.session, ["denials", evidence.skill_key(demand.skill.name)], 0) >= object.get(input.settings, "maxDeny", 3)
}

_demands contains object.union(use, {"skill": installed[0]}) if {
	some use in _unskilled
	installed := [skill |
		some name in use.row.skills
		some skill in facts.value(facts.skills(use.row.skills))
		evidence.same_skill(skill.name, name)
	]
}

_unskilled contains {"row": row, "signs": signs} if {
	input.shell
	some row in rows.in_force(data.skillgate.gates.format.table, "formats")
	_is_on(row)
	signs := (_imports(row) | _calls(row)) | _programs(row)
	signs != set()
	not _skilled(row)
}

_is_on(_) if not input.settings.formatGate == false

_is_on(row) if switches.is_locked(row)

_skilled(row) if {
	some name in row.skills
	evidence.skill_loaded(name)
}

_imports(row) := {concat(" ", ["import", name]) |
	some code in input.shell.code
	some name in code.imports
	some listed in row.imports
	lower(name) == lower(listed)
}

_calls(row) := {concat("", [listed, "()"]) |
	some code in input.shell.code
	some listed in row.calls
	some name in code.calls
	endswith(concat("", [".", lower(name)]), concat("", [".", lower(listed)]))
}

_programs(row) := {call.program |
	some listed in row.programs
	some call in input.shell.calls
	lower(call.program) == lower(listed)
}
