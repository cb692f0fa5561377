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
waiver_limit(rule) := min((({limit | some limit in _limits; limit > 0} | {_hour | some _ in locked}) | {_hour | 0 in _limits})) if {
	rule in failures
} else := min(_limits) if {
	not rule in failures
}

_hour := 3600000

_limits contains input.policies[name].maxWaiver if some name in (locked | {"system"})
