package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# A rule with `each` is a template. The policy of a decision has one more rule for each place that its input shows,
# with `place` and the position of its `template`. This file says which of them a hit is for.
_most_places := 100

needs contains _change_need(hit) if {
	some hit in _template_hits
	_sees_change(hit)
}

needs contains _place_need(hit, rule) if {
	some hit in _template_hits
	not _sends_change(hit)
	some rule in _named_by(hit, hit.owner.rule)
}

# The result of a check must find the rule that its start did.
updates contains evidence.put("call", _key("places"), rule.place, true) if {
	some run in _starting
	some rule in input.policy.rules
	some requirement in rule.require
	run.key in requirement.proofs
}

_template_hits contains hit if {
	some hit in _matched
	not hit.access
	_is_template(_rule(hit))
}

_is_template(rule) if {
	rule.each
	not rule.place
}

_placed contains hit if {
	some hit in _matched
	not _rule(hit).each
	not _is_only_beside(hit)
}

_placed contains hit if {
	some hit in _matched
	rule := _rule(hit)
	rule.place in _places(hit, rule)
}

# A file is in its own places. A call is about those that it names, and else about those of its change.
_places(hit, rule) := {rule.place |
	some path in object.filter(hit.access, ["rel", "realRel"])
	_is_in_place(path, hit.access, rule)
} if {
	hit.access
} else := named if {
	not _sends_change(hit)
	named := {other.place | some other in _named_by(hit, rule.template); facts.value(_place_need(hit, other))}
	named != set()
} else := facts.value(_change_by(hit, input.policy.rules[rule.template])).places

_is_in_place(path, _, rule) if startswith(path, concat("", [rule.place, "/"]))

_is_in_place(path, access, rule) if {
	path == rule.place
	true in {object.get(access, "isDir", false), object.get(input.policy.rules[rule.template].change, "folders", false) == false}
}

_named_by(hit, template) := [rule |
	hit.checkout != ""
	some rule in input.policy.rules
	rule.template == template
	object.get(hit, ["call", "seq"], 0) in rule.calls
]

_place_need(hit, rule) := {"kind": "stat", "path": concat("/", [hit.checkout, rule.place])}

_unmet[hit.owner.rule] contains _untold_lack(hit, _change_need(hit)) if some hit in _template_hits

_unmet[position] contains {"sure": false, "reason": reason, "advice": "Do this in smaller parts, or let the user decide."} if {
	some hit in _matched
	position := hit.owner.rule
	_is_template(_rule(hit))
	count([1 | some rule in input.policy.rules; rule.template == position]) > _most_places
	reason := sprintf("This touches more than %d places that fit %s, which is too many to judge.", [_most_places, _rule(hit).each])
}
