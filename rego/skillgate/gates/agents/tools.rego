package skillgate.gates.agents

import data.skillgate.lib.finding
import data.skillgate.lib.text

findings contains finding.deny("agent.tool", reason, fix) if {
	_calling
	_held.grants.tools != []
	_unlisted != set()
	not _is_the_hosts_own
	reason := sprintf("The profile of the sub-agent `%s` does not allow %s.", [input.agent.type, _listing(_unlisted)])
	fix := sprintf("Use only %s. If the task needs more, say so in your answer.", [concat(", ", [rule.text | some rule in _held.grants.tools])])
}

findings contains finding.deny("agent.tool", reason, "Go on without it. If the task needs it, say so in your answer.") if {
	_calling
	some rule in _held.grants.disallowedTools
	_forbids(rule)
	reason := sprintf("The profile of the sub-agent `%s` has %s in disallowedTools.", [input.agent.type, rule.text])
}

findings contains finding.new("agent.tool", "ask", reason, "Write the program and its sub-command out, without variables.") if {
	_calling
	some rule in _held.grants.disallowedTools
	_is_about_the_tool(rule)
	not _forbids(rule)
	some call in input.shell.calls
	_may_run(rule, call)
	reason := sprintf("Only at run time is it known whether `%s` is %s, which this sub-agent's profile disallows.", [text.short(call.text), rule.text])
}

_calling if {
	input.agent
	input.event == "tool.before"
}

_listing(items) := text.some_of(sort(items), count(items))

# An event may leave out the tool's name.
_tool_name := lower(input.tool.name) if {
	input.tool.name != ""
} else := replace(input.tool.kind, "shell", "bash")

_usual_name(name) := object.get(data.skillgate.gates.agents.toolNames, name, name)

_names_tool(rule, name) if regex.match(rule.tool, name)

_names_tool(rule, name) if _usual_name(rule.name) == _usual_name(name)

# Hosts give these to a sub-agent whatever its list says.
_is_the_hosts_own if _tool_name in data.skillgate.gates.agents.hostTools

_is_the_hosts_own if {
	_held.grants.memory
	input.tool.kind in {"read", "write"}
	every file in _files {
		regex.match(`/agent-memory(-local)?/`, file.real)
	}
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

# The allow list, which matches narrowly.

_listed contains rule if {
	some rule in _held.grants.tools
	_names_tool(rule, _tool_name)
}

# What of this call no entry covers.
_unlisted := {sprintf("the tool %s", [object.get(input.tool, "name", _tool_name)])} if {
	_listed == set()
} else := set() if {
	some rule in _listed
	rule.specifier == ""
} else := _unlisted_parts

_unlisted_parts contains sprintf("`%s`", [text.short(line)]) if some line in _unlisted_calls

_unlisted_parts contains "a command that does not parse" if input.shell.unparsed

_unlisted_parts contains "setting an environment variable before a call" if {
	some call in _calls
	not call.script
	regex.match(`^(setting|export|declare|typeset|readonly) `, call.obstacle)
}

_unlisted_parts contains sprintf("a redirect to %s", [file.path]) if {
	input.shell
	_unlisted_calls == set()
	some file in input.writes
	not file.seq in _granted
	not startswith(file.path, "/dev/")
	not _may_write(file)
	not _is_in_script(file)
}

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

_unlisted_calls contains _line(call) if {
	some call in _calls

	# A script's own calls stand or fall with the call that runs it.
	not call.script
	not call.seq in _granted
	not _is_inert(call)
}

# A redirect is numbered just before its call.
_is_in_script(file) if _call_from(file.seq).script

_call_from(seq) := _by_seq[min({later | some later, _ in _by_seq; later >= seq})]

_may_write(file) if {
	some rule in _held.grants.tools
	some name in ["write", "edit"]
	_names_tool(rule, name)
	_reaches(rule, file)
}

_reaches(rule, _) if rule.specifier == ""

_reaches(rule, file) if _covers_file(rule, file)

_calls := array.concat(input.shell.calls, object.get(input.shell, "wrappers", []))

_line(call) := concat(" ", array.concat(object.get(call, "env", []), [call.text]))

_has_plain_environment(call) if {
	every assignment in object.get(call, "env", []) {
		split(assignment, "=")[0] in data.skillgate.gates.agents.inertVariables
	}
}

# "./git log" is not "git log", and quoting makes no difference.
_spellings(call) := {_line(call)} | {spelling |
	_has_plain_environment(call)
	some spelling in [call.text, concat(" ", array.concat([split(call.text, " ")[0]], call.args))]
}

_matched contains call.seq if {
	some rule in _listed
	some call in _calls
	some spelling in _spellings(call)
	regex.match(rule.command, spelling)
}

# Bash(npx jest:*) also covers the jest that npx runs.
_granted := _matched | graph.reachable(_wrapped, _matched)

_wrapped[call.seq] := {next.seq |
	next := _call_from(call.seq + 1)
	endswith(call.text, next.text)
} if {
	some call in input.shell.wrappers
}

_wrapped[call.seq] := set() if some call in input.shell.calls

_by_seq[call.seq] := call if some call in _calls

_is_inert(call) if {
	startswith(call.text, call.program)
	_has_plain_environment(call)
	_does_nothing_itself(call)
}

_does_nothing_itself(call) if call.program in data.skillgate.gates.agents.inertPrograms

_does_nothing_itself(call) if {
	call.program in data.skillgate.gates.agents.plainWrappers
	call in input.shell.wrappers
}

_does_nothing_itself(call) if {
	call.program in data.skillgate.gates.agents.shells
	call.args[0] in {"-c", "-lc", "-ec"}
	call in input.shell.wrappers
}

# The deny list, which matches broadly.

_is_about_the_tool(rule) if _names_tool(rule, _tool_name)

_is_about_the_tool(rule) if {
	input.shell
	_usual_name(rule.name) == "bash"
}

_forbids(rule) if {
	_is_about_the_tool(rule)
	_forbids_this_use(rule)
}

_forbids_this_use(rule) if rule.specifier == ""

_forbids_this_use(rule) if {
	some call in _calls
	some words in [call.args, object.get(call, "operands", [])]
	some spelling in [call.text, concat(" ", array.concat([call.program], words))]
	regex.match(rule.command, spelling)
}

# Flags count in any place and cluster: Bash(rm -rf:*) also stops "rm x -fr".
_forbids_this_use(rule) if {
	regex.match(`^[^*]*[: ]\*$`, rule.specifier)
	words := _words(rule)
	subcommands := [word |
		some word in array.slice(words, 1, count(words))
		not startswith(word, "-")
	]
	some call in _calls
	words[0] == call.program
	array.slice(object.get(call, "operands", []), 0, count(subcommands)) == subcommands
	every flag in {word | some word in words; startswith(word, "-")} {
		_has_flag(call, flag)
	}
}

_forbids_this_use(rule) if {
	input.tool.kind in {"read", "write"}
	some file in _files
	some spelling in [file, {"real": file.path, "realRel": object.get(file, "rel", file.path)}]
	_covers_file(rule, spelling)
}

_forbids_this_use(rule) if {
	input.tool.kind in {"agent", "skill"}
	some name in [_target, regex.replace(_target, `^.*:`, "")]
	regex.match(rule.names, name)
}

_words(rule) := split(regex.replace(rule.specifier, `[: ]\*$`, ""), " ")

_has_flag(call, flag) if flag in call.flags

_has_flag(call, flag) if {
	regex.match(`^-[a-zA-Z]+$`, flag)
	every letter in split(substring(flag, 1, -1), "") {
		concat("", ["-", letter]) in call.flags
	}
}

_may_run(_, call) if call.program == ""

_may_run(rule, call) if {
	0 in call.dynamic
	words := _words(rule)
	words[0] == call.program
	not startswith(words[1], "-")
	count(words) > 1
}
