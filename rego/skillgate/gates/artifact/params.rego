# artifact.param. A guarded parameter keeps its ruled value.
package skillgate.gates.artifact

import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.help
import data.skillgate.lib.text

needs contains _params(guard) if some guard in _guards

findings contains finding.deny("artifact.param", reason, _param_fix(guard)) if {
	some guard in _guards
	some use in _uses(guard)
	reason := sprintf("`%s` %s.", [text.short(use.call.text), _param_fault(guard, use)])
}

findings contains finding.deny("artifact.param", reason, "Shorten the command, or ask the user to correct that guard in the policy.") if {
	some guard in _guards
	reason := sprintf("The guard on %s could not be checked: %s.", [guard.name, facts.error(_params(guard))])
}

_guards := _section.paramGuards if input.shell

_params(guard) := {"kind": "params", "guard": guard}

_uses(guard) := [object.union(use, {"call": call}) |
	some use in facts.value(_params(guard))
	some call in array.concat(input.shell.calls, object.get(input.shell, "wrappers", []))
	call.seq == use.seq
	not help.only_asks(call)
	_may_run_tool(use, call)
]

# A name in the arguments of a program that only takes text is a mention.
_may_run_tool(use, call) if _runs_tool(use, call)

_may_run_tool(_, call) if {
	call.mayWrite
	not call.program in {"git", "gh"}
}

_runs_tool(use, _) if use.at == "program"

_runs_tool(use, call) if {
	use.at == "operand"
	lower(object.get(call, "family", call.program)) in data.skillgate.gates.artifact.runners
}

_param_fault(guard, use) := sprintf("gives %s a value that is only known at run time", [guard.name]) if {
	use.dynamic
} else := sprintf("sets %s to %s", [guard.name, concat(", ", refused)]) if {
	refused := {value | some value in use.values; not value in guard.allowed}
	refused != set()
} else := sprintf("sets %s to different values: %s", [guard.name, concat(", ", use.values)]) if {
	count({value | some value in use.values}) > 1
} else := sprintf("does not set %s", [guard.name]) if {
	guard.require
	use.values == []
	_runs_tool(use, use.call)
	not _set_elsewhere(guard)
}

# A guard without a tool is about the line, not about each call in it.
_set_elsewhere(guard) if {
	guard.tool == ""
	some use in facts.value(_params(guard))
	use.values != []
}

_param_fix(guard) := sprintf("Set %s once, without a variable, to %s (in the form %s). Only the user may change the ruling.", [
	guard.name, concat(" or ", guard.allowed), guard.regex,
]) if {
	guard.allowed != []
} else := sprintf("Leave out what matches %s. Only the user may change the ruling.", [guard.regex])
