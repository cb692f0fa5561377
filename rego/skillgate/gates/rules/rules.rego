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
	reason := concat(" ", array.concat([text | text := rule.reason], sort({lack.reason | some lack in unmet})))
	fix := object.get(rule, "fix", _fix(unmet))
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

_fix(unmet) := concat(" ", array.concat(_sentences(steps), sort({lack.advice | some lack in unmet}))) if {
	steps := sort({lack.step | some lack in unmet})
}

_sentences([]) := []

_sentences(steps) := [sprintf("%s, then %s.", [concat(". ", steps), _again])] if steps != []

default _again := "make this call again"

_again := "finish" if input.event == "answer"

_again := "send this command again" if input.shell

# A lack has a `step` that the agent can take, or else `advice`.
_lack(trigger, reason, fields) := object.union({"sure": trigger.sure, "reason": _doubt(trigger, reason)}, fields)

_doubt(trigger, reason) := reason if {
	trigger.sure
} else := sprintf("Only a run would show whether this is %s. %s", [trigger.what, reason])

_leave_it := {"advice": "Do not work around this; if it is needed, ask the user."}

_unmet[trigger.owner.rule] contains _lack(trigger, reason, _leave_it) if {
	some trigger in _triggers
	input.policy.rules[trigger.owner.rule].require == []
	not _in_git_hook
	reason := sprintf("The policy objects to %s.", [trigger.what])
}

# Each requirement of each rule that applies, with the trigger that it is judged for.
_demands contains {"trigger": trigger, "rule": trigger.owner.rule, "require": requirement} if {
	some trigger in _triggers
	some requirement in input.policy.rules[trigger.owner.rule].require
	_applies(trigger, requirement)
}

_key(name) := concat(":", [input.layer.name, name])
