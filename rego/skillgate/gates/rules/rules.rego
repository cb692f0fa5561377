# METADATA
# description: |
#   A policy's `rules`. A trigger is one thing in the event that a rule's `when` matches. Each kind of requirement
#   adds to `_unmet` what it lacks for a trigger, and this file makes one finding of that for each rule.
package skillgate.gates.rules

import data.skillgate.lib.finding

findings contains finding.new(concat(".", ["rule", rule.id]), effect, reason, fix) if {
	some position, unmet in _unmet
	rule := input.policy.rules[position]
	effect := _effect(position, unmet)
	reason := concat(" ", array.flatten([
		[sprintf("For %s:", [place]) | place := rule.place],
		[text | text := rule.reason],
		sort({sentence | some lack in unmet; some sentence in lack.because}),
		sort({lack.reason | some lack in unmet}),
	]))
	fix := _fix_for_reader(effect, rule, unmet)
}

# Advice to the agent that it should turn to the user is nothing to show the user.
_fix_for_reader(effect, rule, unmet) := "The agent has finished all the same." if {
	finding.is_for_user(effect)
	not rule.fix
	not true in {_has_remedy(lack) | some lack in unmet}
} else := finding.for_reader(effect, _fix_by(rule, unmet))

_has_remedy(lack) if lack.step

_has_remedy(lack) if endswith(lack.instead, ", then finish.")

# The author's fix is for a call that breaks the rule, not for one of which that could not be told.
_fix_by(_, unmet) := concat(" ", {lack.instead | some lack in unmet}) if {
	every lack in unmet {
		lack.instead
	}
}

_fix_by(rule, unmet) := object.get(rule, "fix", _fix(unmet)) if {
	some lack in unmet
	not lack.instead
}

_effect(position, unmet) := "warn" if {
	_given_up(position, unmet)
} else := "warn" if {
	every lack in unmet {
		lack.onlyWarns
	}
} else := "ask" if {
	input.policy.rules[position].effect == "deny"
	not true in {lack.sure | some lack in unmet}
} else := input.policy.rules[position].effect

_fix(unmet) := concat(" ", array.concat(_sentences(steps), sort({lack[kind] | some lack in unmet; some kind in ["advice", "instead"]}))) if {
	steps := sort({lack.step | some lack in unmet})
}

_sentences([]) := []

_sentences(steps) := [sprintf("%s, then %s.", [concat(". ", steps), _again])] if steps != []

default _again := "make this call again"

_again := "finish" if input.event == "answer"

_again := "push again" if {
	_in_git_hook
} else := "send this command again" if {
	input.shell
}

# A lack has a `step` that the agent can take, or else `advice`.
_lack(trigger, reason, fields) := object.union_n([
	{"sure": trigger.sure, "reason": _doubt(trigger, reason)},
	object.filter(trigger, ["because", "instead"]),
	fields,
])

_doubt(trigger, reason) := concat(" ", [trigger.doubt, reason]) if {
	trigger.doubt
} else := reason if {
	trigger.sure
} else := sprintf("skillgate cannot tell in advance whether this is %s. %s", [trigger.what, reason])

_leave_it := {"advice": "Do not work around this; if it is needed, ask the user."}

_unmet[trigger.owner.rule] contains _lack(trigger, reason, _way_out(trigger)) if {
	some trigger in _triggers
	_rule(trigger).require == []
	not _in_git_hook
	reason := sprintf("%s %s%s.", [_stance(trigger), trigger.what, _terms(_rule(trigger))])
}

_stance(trigger) := object.get(
	{"ask": "The policy wants the user's approval for", "warn": "The policy warns against"},
	_rule(trigger).effect, "The policy does not allow",
)

_way_out(trigger) := {"step": trigger.mend} if {
	trigger.mend
} else := {"advice": trigger.advice} if {
	trigger.advice
} else := {"advice": "Use an exception if one truly fits. Otherwise do not work around this, but ask the user."} if {
	_rule(trigger).unless
} else := _leave_it

# An author who gives both a reason and a fix has said what the conditions are for.
_terms(rule) := " in this case" if {
	rule.narrowing
	rule.reason
	rule.fix
} else := object.get(rule, "narrowing", "")

_is_enforced(rule) if rule.mode == "enforce"

_is_enforced(rule) if {
	not rule.mode
	not input.policy.mode == "observe"
}

# Each requirement of each rule that applies, with the trigger that it is judged for.
_demands contains {"trigger": trigger, "rule": trigger.owner.rule, "require": requirement} if {
	some trigger in _triggers
	some requirement in input.policy.rules[trigger.owner.rule].require
	_applies(trigger, requirement)
}

_key(name) := concat(":", [input.layer.name, name])
