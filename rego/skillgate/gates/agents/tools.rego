package skillgate.gates.agents

import data.skillgate.lib.match

# How an entry of a tool list names a tool, its files and its target.

_calling if {
	input.agent
	input.event == "tool.before"
}

# An event may leave out the tool's name.
_tool_name := lower(input.tool.name) if {
	input.tool.name != ""
} else := replace(input.tool.kind, "shell", "bash")

_usual_name(name) := object.get(data.skillgate.gates.agents.toolNames, name, name)

_names_tool(rule, name) if regex.match(rule.tool, name)

_names_tool(rule, name) if _usual_name(rule.name) == _usual_name(name)

_names_this_tool(rule) if _names_tool(rule, _tool_name)

_names_this_tool(rule) if {
	some alias in input.tool.aliases
	_names_tool(rule, lower(alias))
}

# An agent runtime names its tools as it likes, so the usual name of their kind covers them.
_names_this_tool(rule) if {
	_is_a_runtimes_tool
	not _is_mcp
	rule.name in data.skillgate.gates.agents.kindNames[input.tool.kind]
}

_is_mcp if {
	some name in match.tool_names
	startswith(name, "mcp__")
}

# Write and Edit are of one kind, so only those very names tell them apart.
_is_a_runtimes_tool if {
	_held.given
	not input.tool.name in {"Write", "Edit"}
}

# An event without a host may still be passed on from one.
_is_a_runtimes_tool if {
	not input.host
	not _usual_name(_tool_name) in data.skillgate.gates.agents.hostsFileTools
}

_files := array.concat(object.get(input, "reads", []), object.get(input, "writes", []))

_matches_path(rule, path) if regex.match(rule.path, path)

_matches_path(rule, path) if regex.match(rule.path, strings.replace_n({concat("", [input.home, "/"]): "~/"}, path))

# A pattern such as **/*.md is one for the project, so only an absolute one is tried on an absolute path.
_covers_file(rule, file) if {
	regex.match(`^(//|~/)`, rule.specifier)
	_matches_path(rule, file.real)
}

_covers_file(rule, file) if _matches_path(rule, file.realRel)

_target := lower(object.get(input.tool, "type", object.get(input.tool, "skill", "")))
