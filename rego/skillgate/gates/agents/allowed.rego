package skillgate.gates.agents

import data.skillgate.lib.finding
import data.skillgate.lib.text

# The `tools` list, which matches narrowly.

findings contains finding.deny("agent.tool", reason, fix) if {
	_calling
	_held.grants.tools != []
	_unlisted != set()
	not _is_the_hosts_own
	reason := sprintf("The profile of the sub-agent `%s` does not allow %s.", [input.agent.type, text.some_of(sort(_unlisted), count(_unlisted))])
	fix := sprintf("Use only %s. If the task needs more, say so in your answer.", [concat(", ", [rule.text | some rule in _held.grants.tools])])
}

# Hosts give these to a sub-agent whatever its list says.
_is_the_hosts_own if _tool_name in data.skillgate.gates.agents.hostTools

_is_the_hosts_own if {
	_held.grants.memory
	input.tool.kind in {"read", "write"}
	every file in _files {
		regex.match(`/agent-memory(-local)?/`, file.real)
	}
}

_listed contains rule if {
	some rule in _held.grants.tools
	_names_this_tool(rule)
}

# What of this call no entry covers.
_unlisted := {sprintf("the tool %s", [object.get(input.tool, "name", _tool_name)])} if {
	_listed == set()
} else := set() if {
	some rule in _listed
	rule.specifier == ""
} else := _unlisted_parts

_unlisted_parts contains part if some part in _unlisted_in_command

_unlisted_parts contains sprintf("%s on %s", [_tool_name, file.path]) if {
	input.tool.kind in {"read", "write"}
	some file in _files
	every rule in _listed {
		not _covers_file(rule, file)
	}
}

_unlisted_parts contains sprintf("the %s `%s`", [input.tool.kind, _target]) if {
	input.tool.kind in {"agent", "skill"}
	every rule in _listed {
		not regex.match(rule.names, _target)
	}
}
