# METADATA
# description: Builds findings. A reason says what is wrong, and a fix what the agent can do about it, as written.
package skillgate.lib.finding

# METADATA
# description: A finding with any effect.
new(rule, effect, reason, fix) := {"rule": rule, "effect": effect, "reason": reason, "fix": fix}

# METADATA
# description: A finding that denies.
deny(rule, reason, fix) := new(rule, "deny", reason, fix)

# METADATA
# description: A fix, worded for who reads it. A warning about an answer reaches only the user, since the agent has stopped.
for_reader(effect, fix) := sprintf("The agent has finished all the same. You can tell it: “%s”", [replace(fix, ", then finish.", ".")]) if {
	is_for_user(effect)
} else := fix

# METADATA
# description: True when a finding with this effect reaches only the user.
is_for_user("warn") if input.event == "answer"

# METADATA
# description: The effect of a failure of skillgate's own. It denies a call that can change things, and warns otherwise.
# scope: document
default failure_effect := "warn"

failure_effect := "deny" if {
	input.event == "tool.before"
	not input.tool.kind in {"read", "skill", "agent"}
}
