package skillgate.gates.agents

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
