# METADATA
# description: Reads the evidence that the gates share, and builds updates.
package skillgate.lib.evidence

import data.skillgate.lib.facts

# METADATA
# description: How many prompts the user has sent in this session.
# scope: document
default turn := 0

turn := input.evidence.session.turn.count

# METADATA
# description: How long a proof lasts in the layer being evaluated, in milliseconds.
# scope: document
default ttl := 1800000

ttl := input.policy.ttl

# METADATA
# description: True when something noted at `since` is at most `limit` milliseconds old. A negative age is expired.
fresh(since, limit) if {
	since <= input.time
	input.time - since <= limit
}

# METADATA
# description: The key under which a skill's load is kept.
skill_key(name) := lower(trim_left(trim_space(name), "/"))

# METADATA
# description: True when two names are those of one skill. A plugin's prefix may be left out of either.
# scope: document
same_skill(a, b) if skill_key(a) == skill_key(b)

same_skill(a, b) if endswith(skill_key(a), concat("", [":", skill_key(b)]))

same_skill(a, b) if endswith(skill_key(b), concat("", [":", skill_key(a)]))

# METADATA
# description: True when this agent has loaded the skill, and its text has reached the model.
# scope: document
skill_loaded(name) if {
	some loaded, _ in input.evidence.agent.skills
	same_skill(loaded, name)
	not input.evidence.agent.unseen[concat("", ["skill:", loaded])]
}

# At a sub-agent's first event, the skills that its profile lists are not in the evidence yet.
skill_loaded(name) if {
	some listed in facts.value({"kind": "profile", "type": input.agent.type}).grants.skills
	same_skill(listed, name)
}

# METADATA
# description: A short key for some texts, which gives none of them away.
key(parts) := substring(crypto.sha256(concat("\n", parts)), 0, 24)

# METADATA
# description: The key of a run's words, wherever its program lies. Stored words may have lost a secret, so runs are compared by this.
words_key(argv) := key(array.concat([regex.replace(argv[0], `^.*[/\\]|\.exe$`, "")], array.slice(argv, 1, count(argv))))

# METADATA
# description: The update that stores a value.
put(scope, section, name, value) := {"op": "set", "scope": scope, "section": section, "key": name, "value": value}

# METADATA
# description: The update that adds to a number.
add(scope, section, name, amount) := {"op": "add", "scope": scope, "section": section, "key": name, "value": amount}

# METADATA
# description: The update that removes a value, or with an empty name the whole section.
drop(scope, section, name) := {"op": "delete", "scope": scope, "section": section, "key": name}

# METADATA
# description: The update that adds a record to the decision's ledger row.
record(stage, fields) := {"op": "record", "value": object.union(fields, {"stage": stage})}

# METADATA
# description: The update, applied only if the call is let through. After an ask it waits for the call's result.
on_pass(update) := object.union(update, {"on": "pass"})

# METADATA
# description: The update, applied only if the decision is to deny.
on_deny(update) := object.union(update, {"on": "deny"})

# METADATA
# description: True for a result that ends its call, rather than saying that a background job has started.
ended if {
	input.event == "tool.after"
	not input.tool.background
}

# METADATA
# description: True for a result that ends its call and is known to be a success.
succeeded if {
	ended
	input.result.ok == true
}

# METADATA
# description: True for a result that ends its call and is known to be a failure.
failed if {
	ended
	input.result.ok == false
}

# METADATA
# description: The keys of the skills that this very event shows to be loaded.
# scope: document
skills_now_loaded contains input.evidence.call.skill.name if succeeded

skills_now_loaded contains skill_key(name) if some name in input.loaded
