package skillgate.gates.agents

import data.skillgate.lib.finding
import data.skillgate.lib.match
import data.skillgate.lib.text

# The `disallowedTools` list, which matches broadly.

findings contains finding.deny("agent.tool", reason, "Go on without it. If the task needs it, say so in your answer.") if {
	some rule in _disallowed
	_forbids(rule)
	reason := sprintf("The profile of the sub-agent `%s` has %s in disallowedTools.", [input.agent.type, rule.text])
}

findings contains finding.new("agent.tool", "ask", reason, "Write the program and its sub-command out, without variables or wrappers.") if {
	some rule in _disallowed
	_is_about_the_tool(rule)
	not _forbids(rule)
	some call in match.calls
	_may_run(rule, call)
	reason := sprintf("Only at run time is it known whether `%s` is %s, which this sub-agent's profile disallows.", [text.short(call.text), rule.text])
}

_disallowed := _held.grants.disallowedTools if _calling

_is_about_the_tool(rule) if _names_this_tool(rule)

_is_about_the_tool(rule) if {
	input.shell
	_usual_name(rule.name) == "bash"
}

# A runtime's own profile forbids a whole kind, MCP tools included. Only their own names allow those.
_is_about_the_tool(rule) if {
	_held.given
	_is_mcp
	rule.name in data.skillgate.gates.agents.kindNames[input.tool.kind]
}

_forbids(rule) if {
	_is_about_the_tool(rule)
	_forbids_this_use(rule)
}

# A file that is closed to the file tools is closed to the shell and to MCP tools too.
_forbids(rule) if {
	_is_shell_or_mcp
	some file in input[{"read": "reads", "write": "writes", "edit": "writes"}[_usual_name(rule.name)]]
	_may_be_covered(rule, file)
}

_is_shell_or_mcp if input.shell

_is_shell_or_mcp if _is_mcp

_forbids_this_use(rule) if rule.specifier == ""

_forbids_this_use(rule) if {
	some call in match.calls
	some words in [call.args, object.get(call, "operands", [])]
	some spelling in [call.text, concat(" ", array.concat([call.program], words))]
	regex.match(rule.command, spelling)
}

_forbids_this_use(rule) if {
	some call in match.calls
	true in _certainties(rule, call)
}

_forbids_this_use(rule) if {
	input.tool.kind in {"read", "write"}
	some file in _files
	_may_be_covered(rule, file)
}

_forbids_this_use(rule) if {
	input.tool.kind in {"agent", "skill"}
	some name in [_target, regex.replace(_target, `^.*:`, "")]
	regex.match(rule.names, name)
}

_may_be_covered(rule, file) if {
	some spelling in [file, {"real": file.path, "realRel": object.get(file, "rel", file.path)}]
	_covers_file(rule, spelling)
}

# A prefix is matched as a policy's command pattern is: Bash(rm -rf:*) also stops "rm x -fr".
_certainties(rule, call) := {match.command(call, reading, rule.prefix) |
	some reading in match.readings(call)
	reading.program == lower(rule.prefix.program)
}

_may_run(rule, call) if false in _certainties(rule, call)

_may_run(rule, call) if match.unknown_program(call, rule.prefix)
