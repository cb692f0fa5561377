package skillgate.gates.agents

# The restrictions that a policy's "agents" section adds, further banned keys aside.

_models(profile) := {_in_layer(_error("model", field, message), layer) |
	some layer, policy in input.policies
	allowed := policy.agents[profile.source].models
	field := _place(profile, "model")
	model := object.get(field, "text", "inherit")
	not _is_one_of(model, allowed)
	message := sprintf("\"model\" is %s; the policy allows %s", [_quoted(model), concat(", ", allowed)])
}

_is_one_of(model, allowed) if {
	some name in allowed
	literal := regex.replace(lower(name), `[\\?\[\]{}]`, `\$0`)
	glob.match(literal, null, lower(model))
}

_tools(profile) := {_in_layer(_error("tools", _place(profile, "tools"), message), layer) |
	some layer, policy in input.policies
	allowed := policy.agents[profile.source].tools
	some excess in _excess_tools(profile.grants.tools, allowed)
	message := sprintf("\"tools\" %s; the policy allows %s", [excess, concat(", ", [rule.text | some rule in allowed])])
}

_excess_tools([], _) := {"is not set, which grants every tool"}

_excess_tools(listed, allowed) := {sprintf("has %s", [_quoted(rule.text)]) |
	some rule in listed
	not _within(rule, allowed)
} if {
	listed != []
}

_within(rule, allowed) if {
	some ceiling in allowed
	_names_tool(ceiling, rule.name)
	_narrows(rule, ceiling)
}

_narrows(_, ceiling) if ceiling.specifier == ""

_narrows(rule, ceiling) if rule.specifier == ceiling.specifier

_narrows(rule, ceiling) if {
	rule.specifier != ""
	_usual_name(rule.name) == "bash"
	regex.match(ceiling.command, rule.specifier)
}

_narrows(rule, ceiling) if {
	rule.specifier != ""
	_usual_name(rule.name) in {"agent", "skill"}
	every name in split(lower(rule.specifier), ",") {
		regex.match(ceiling.names, trim_space(name))
	}
}

_narrows(rule, ceiling) if {
	rule.specifier != ""
	_usual_name(rule.name) in {"read", "write", "edit"}
	not contains(rule.specifier, "..")
	contains(rule.specifier, "/")
	endswith(ceiling.specifier, "/**")
	startswith(trim_prefix(rule.specifier, "./"), trim_prefix(trim_suffix(ceiling.specifier, "**"), "./"))
}

_turns(profile) := {_in_layer(_error("max-turns", field, message), layer) |
	some layer, policy in input.policies
	ceiling := policy.agents[profile.source].maxTurns
	profile.grants.maxTurns > ceiling
	some field in profile.fields
	_meaning(field.key) == "maxturns"
	message := sprintf("%s is %d; the policy allows at most %d", [_quoted(field.key), profile.grants.maxTurns, ceiling])
}
