package skillgate.gates.rules

import data.skillgate.lib.evidence

_unmet[demand.rule] contains _lack(demand.trigger, reason, _leave_it) if {
	some demand in _demands
	limit := demand.require.atMost
	made := object.get(input.evidence.session, ["counts", _count_key(demand.rule)], 0)
	made + _calls_now(demand.rule) > limit
	reason := sprintf("A session may make %d such calls, and this one has made %d.", [limit, made])
}

_unmet[demand.rule] contains _lack(demand.trigger, reason, _leave_it) if {
	some demand in _demands
	what := input.evidence.session.happened[_key(demand.require.notAfterKey)]
	reason := sprintf("The policy objects to %s after %s, which this session has done.", [demand.trigger.what, what])
}

_unmet[demand.rule] contains _lack(trigger, reason, _leave_it) if {
	some demand in _demands
	some hit in _hits
	hit.owner.notAfter == demand.require.notAfterKey
	_precedes(hit, demand.trigger)
	trigger := object.union(demand.trigger, {"sure": {hit.sure, demand.trigger.sure} == {true}})
	reason := sprintf("The policy objects to %s after %s, which this call does first.", [demand.trigger.what, hit.what])
}

updates contains evidence.on_pass(evidence.add("session", "counts", _count_key(demand.rule), _calls_now(demand.rule))) if {
	some demand in _demands
	is_number(demand.require.atMost)
}

updates contains evidence.on_pass(evidence.put("session", "happened", _key(hit.owner.notAfter), what)) if {
	some hit in _hits
	hit.sure
	what := min({other.what | some other in _hits; other.owner == hit.owner; other.sure})
}

_count_key(position) := _key(input.policy.rules[position].id)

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
