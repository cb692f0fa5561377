package skillgate.gates.layers

import data.skillgate.lib.facts

needs contains _guarded if {
	_broken != set()
	input.writes
}

_guarded := {"kind": "guarded"}

# A variable or a function is no call, yet it may outlive the line in the host's shell.
_definition := `(^|[\s;&|(])(\w+\+?=|function\s)|\(\s*\)`

# A layer that does not load cannot say that it is locked. One without a path is an embedding program's.
_may_hide_lock if {
	some layer in _broken
	layer.name == "system"
}

_may_hide_lock if {
	some layer in _broken
	not layer.path
}

_only_looks if {
	_is_plain_line
	not input.writes
	not regex.match(_definition, input.tool.command)
	some call in input.shell.calls
	_is_harmless(call)
	every other in input.shell.calls {
		_changes_nothing(other)
	}
}

_only_repairs if {
	input.tool.kind == "write"
	input.writes
	_writes_only_repair
}

_only_repairs if {
	_is_plain_line
	_changes_something
	_writes_only_repair
	every call in input.shell.calls {
		_may_repair(call)
	}
}

_changes_something if input.writes

_changes_something if {
	some call in input.shell.calls
	_is_switch(call)
}

_writes_only_repair if {
	every index, file in object.get(input, "writes", []) {
		not file.dynamic
		_is_repair(index, file)
	}
}

_is_repair(_, file) if {
	not _may_hide_lock
	some layer in _broken
	_belongs_to(file, layer.path)
}

_is_repair(index, _) if {
	some touch in facts.value(_guarded).touches
	touch.write == index
	touch.kind == "off"
	not touch.above
}

_belongs_to(file, place) if _is_within(file.real, place)

# The layer may be linked in from elsewhere, as dotfiles are. A link to a file of another name is not its own.
_belongs_to(file, place) if {
	_is_within(file.path, place)
	endswith(file.real, regex.replace(file.path, `^.*/`, "/"))
}

_is_within(path, place) if startswith($"{path}/", $"{place}/")

_is_plain_line if {
	input.tool.kind == "shell"
	not input.shell.unparsed
	not input.shell.wrappers
	every call in input.shell.calls {
		_is_plain(call)
	}
}

# A path or a variable could make it another program, and a word that only a run would tell another command.
_is_plain(call) if {
	split(call.text, " ")[0] in {call.program, $"{call.program}.exe"}
	object.keys(call) & {"env", "variables", "afterExport", "settings", "script", "dynamic"} == set()
}

_changes_nothing(call) if _is_harmless(call)

_changes_nothing(call) if call.program in data.skillgate.gates.layers.bystanders

_may_repair(call) if _changes_nothing(call)

_may_repair(call) if _is_switch(call)

_may_repair(call) if {
	call.program in data.skillgate.gates.layers.editors
	not call.mayWrite
}

_may_repair(call) if {
	[call.program, call.args[0]] == ["git", "show"]
	not call.mayWrite
}

# Without a file, git would switch the whole work tree.
_may_repair(call) if {
	call.program == "git"
	call.operands[0] in data.skillgate.gates.layers.restorers
	some file in input.writes
	file.seq == call.seq
}

_is_switch(call) if {
	call.program == "skillgate"
	call.args[0] in data.skillgate.gates.layers.switches
}

_is_harmless(call) if {
	call.program == "skillgate"
	command := _command(call.args)
	command in data.skillgate.gates.guard.harmless
	not command in data.skillgate.gates.layers.runsOrWrites
	every word in call.args {
		not regex.match(data.skillgate.gates.layers.writingOptions, word)
	}
}

_command(args) := "help" if {
	args in {[], ["--help"], ["-h"], ["--version"]}
} else := concat(" ", array.slice(args, 0, 2)) if {
	args[0] in data.skillgate.gates.guard.groups
} else := args[0]
