# METADATA
# description: Keeps what every gate may ask about, which is turns and loaded skills. It objects to nothing.
package skillgate.gates.session

import data.skillgate.lib.evidence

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
