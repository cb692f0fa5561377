package skillgate.lib.switches

import data.skillgate.lib.facts

# METADATA
# description: Whether a waiver of a rule id holds now. One that was given before a limit was set ends at the limit.
is_waived(rule) if {
	waiver := facts.value(facts.waivers).rules[rule]
	waiver.from <= input.time
	input.time < waiver.until
	not exceeds_limit(rule, (input.time - waiver.from) + 1)
}

# METADATA
# description: Whether a waiver of a rule id may not last that many milliseconds.
exceeds_limit(rule, length) if length > waiver_limit(rule)

# METADATA
# description: The milliseconds that a waiver of a rule id may last; undefined without a limit.
waiver_limit(rule) := min(_failure_limits) if {
	rule in failures
} else := min(_limits)

_limits contains policy.maxWaiver if {
	some name, policy in input.policies
	name in (locked | {"system"})
}

# A policy that allows no waivers must still leave a way out of a failure.
_failure_limits contains limit if {
	some limit in _limits
	limit > 0
}

_failure_limits contains _hour if 0 in _limits

_failure_limits contains _hour if locked != set()

_hour := 3600000
