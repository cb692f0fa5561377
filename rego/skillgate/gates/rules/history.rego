package skillgate.gates.rules

import data.skillgate.lib.evidence

_unmet[demand.rule] contains _lack(demand.trigger, reason, _leave_it) if {
	some demand in _demands
	_span_of(demand.require) != "content"
	limit := demand.require.atMost
	made := _made(demand)
	made + _calls_now(demand.rule) > limit
	reason := sprintf("A %s may make %d such calls, and this one has made %d.", [_span_of(demand.require), limit, made])
}

_unmet[demand.rule] contains _lack(demand.trigger, reason, {"step": sprintf("Start with %s", [wanted])}) if {
	some demand in _demands
	key := demand.require.afterKey
	not input.evidence.session.happened[_key(key)]
	not _is_in_this_call(key, demand.trigger)
	wanted := _occasions(demand.require.after)
	reason := sprintf("The policy wants %s before %s, and this session has not done that.", [wanted, demand.trigger.what])
}

_unmet[demand.rule] contains _lack(demand.trigger, reason, _leave_it) if {
	some demand in _demands
	what := input.evidence.session.happened[_key(demand.require.notAfterKey)]
	reason := sprintf("%s %s after %s, which this session has done.", [_stance(demand.trigger), demand.trigger.what, what])
}

_unmet[demand.rule] contains _lack(trigger, reason, _leave_it) if {
	some demand in _demands
	some hit in _hits
	hit.owner.notAfter == demand.require.notAfterKey
	_precedes(hit, demand.trigger)
	trigger := object.union(demand.trigger, {"sure": {hit.sure, demand.trigger.sure} == {true}})
	reason := sprintf("%s %s after %s, which this call does first.", [_stance(demand.trigger), demand.trigger.what, hit.what])
}

updates contains evidence.on_pass(evidence.add("session", "counts", _count_key(demand.rule), _calls_now(demand.rule))) if {
	some demand in _demands
	is_number(demand.require.atMost)
	_span_of(demand.require) == "session"
}

updates contains evidence.on_pass(evidence.put("session", "turnCounts", _count_key(demand.rule), counted)) if {
	some demand in _demands
	demand.require.per == "turn"
	counted := {"turn": evidence.turn, "count": _made(demand) + _calls_now(demand.rule)}
}

updates contains evidence.on_pass(evidence.put("session", "happened", _key(hit.owner.notAfter), what)) if {
	some hit in _hits
	hit.sure
	what := min({other.what | some other in _hits; other.owner == hit.owner; other.sure})
}

_count_key(position) := _key(concat(" ", array.concat([rule.id], [place | place := rule.place]))) if rule := input.policy.rules[position]

_span_of(requirement) := object.get(requirement, "per", "session")

_made(demand) := object.get(input.evidence.session, ["counts", _count_key(demand.rule)], 0) if {
	_span_of(demand.require) == "session"
} else := counted.count if {
	counted := input.evidence.session.turnCounts[_count_key(demand.rule)]
	counted.turn == evidence.turn
} else := 0

# A rule about all tools or all commands must let through the very call that it asks for.
_is_in_this_call(key, trigger) if {
	some hit in _hits
	hit.owner.notAfter == key
	hit.sure
	hit.seq <= _last_step(trigger)
}

_last_step(trigger) := trigger.seq if {
	trigger.call
} else := max({hit.seq | some hit in _hits})

# A line that runs the command twice counts twice.
_calls_now(position) := max([1, count({trigger.seq |
	some trigger in _triggers
	trigger.owner.rule == position
	trigger.isCall
})])

_precedes(hit, trigger) if {
	hit.seq != trigger.seq
	hit.seq <= _horizon(trigger)
}

# A program reads its files before it acts on them, as in `curl -d @.env`.
_precedes(hit, trigger) if {
	hit.seq == trigger.seq
	hit.what != trigger.what
}
