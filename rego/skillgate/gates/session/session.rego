# METADATA
# description: Keeps what every gate may ask about, which is turns, loaded skills and the session's switch. It objects to nothing.
package skillgate.gates.session

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

updates contains evidence.add("session", "turn", "count", 1) if input.source == "user"

updates contains evidence.put("call", "skill", "name", evidence.skill_key(input.tool.skill)) if {
	input.event == "tool.before"
}

updates contains evidence.put("agent", "skills", name, true) if some name in evidence.skills_now_loaded

updates contains evidence.record("skill-loaded", {"skill": name}) if some name in evidence.skills_now_loaded

# A call made in the same model response as the load was written without the skill.
updates contains evidence.put("agent", "unseen", concat("", ["skill:", name]), true) if {
	input.result.unseen
	some name in evidence.skills_now_loaded
	not evidence.skill_loaded(name)
}

updates contains evidence.drop("agent", "unseen", "") if {
	input.evidence.agent.unseen
	input.event in {"step", "prompt", "answer"}
}

updates contains evidence.put("session", "steps", "reported", true) if {
	input.event == "step"
	not input.evidence.session.steps.reported
}

# Where steps are never reported, a denial takes their place: the model answers it in a new response.
updates contains evidence.on_deny(evidence.drop("agent", "unseen", "")) if {
	input.evidence.agent.unseen
	not input.evidence.session.steps.reported
}

updates contains {"op": "clear", "scope": "agent"} if input.event == "session.compact"

updates contains evidence.put("session", "switches", "off", true) if {
	input.control.session
	input.control.action == "off"
}

updates contains evidence.drop("session", "switches", "off") if {
	input.control.session
	input.control.action == "on"
}

updates contains evidence.record("switch", {"enabled": input.control.action == "on"}) if {
	input.control.action in {"on", "off"}
}

updates contains object.union(evidence.put("shared", "rules", input.control.rule, waiver), {"doc": doc}) if {
	input.control.action == "waive"
	waiver := {"from": input.time, "until": input.control.until}
	doc := facts.waivers.doc
}
