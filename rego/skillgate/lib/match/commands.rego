# METADATA
# description: Matches a policy's command patterns against the line's calls, and its globs against files.
package skillgate.lib.match

# METADATA
# description: The line's calls and their wrappers.
calls := array.concat(input.shell.calls, object.get(input.shell, "wrappers", []))

# METADATA
# description: |
#   The programs that a call may be running, in lower case. `skip` counts the operands up to that program's own.
#   An unknown program may be running any of its operands.
readings(call) := ({own} | _other_names(call)) | _wrapped(call) if {
	own := {"program": lower(call.program), "skip": 0, "sure": true}
}

_other_names(call) := {{"program": lower(call[field]), "skip": skip, "sure": true} | some field, skip in {"family": 0, "runs": 1}}

_wrapped(call) := {{"program": lower(regex.replace(operand, `^.*/|\.exe$`, "")), "skip": i + 1, "sure": false} |
	call.mayWrap
	some i, operand in call.operands
}

# METADATA
# description: |
#   How a call, read one way, matches a pattern whose program it has. True is for certain; false means that
#   only a run would tell. Undefined when it does not match.
command(call, reading, pattern) := _is_sure(call, reading) if {
	[operand.text | some operand in array.slice(_operands(call, reading, pattern), 0, count(pattern.subcommands))] == pattern.subcommands
	_has_the_rest(call, pattern)
} else := false if {
	call.dynamic
	operands := _operands(call, reading, pattern)
	some i, operand in array.slice(operands, 0, count(pattern.subcommands))
	operand.dynamic
	startswith(pattern.subcommands[i], regex.replace(operand.text, `(?s)[$\x60{].*`, ""))
	[earlier.text | some earlier in array.slice(operands, 0, i)] == array.slice(pattern.subcommands, 0, i)
	_has_the_rest(call, pattern)
	_could_follow(array.slice(operands, i + 1, count(operands)), array.slice(pattern.subcommands, i + 1, count(pattern.subcommands)))
}

# METADATA
# description: True when a call whose program is only known at run time shows something of a pattern, and lacks nothing else.
unknown_program(call, pattern) if {
	call.program == ""
	_shows_some(call, pattern)
	command(call, {"skip": 0, "sure": false}, pattern) == false
}

_shows_some(call, pattern) if contains(call.text, pattern.program)

_shows_some(call, pattern) if pattern.subcommands[0] in call.operands

_shows_some(_, pattern) if pattern.flags != []

_is_sure(call, reading) := false if {
	call.guessed
} else := reading.sure

# What may be an unknown option's value is skipped, unless the pattern has that very word.
_operands(call, reading, pattern) := [{"text": text, "dynamic": i in object.get(call, "dynamic", [])} |
	some i, operand in call.operands
	i >= reading.skip
	text := trim_prefix(operand, "./")
	not _is_value(call, i, text, pattern)
]

_is_value(call, i, text, pattern) if {
	i in call.doubtful
	not text in pattern.subcommands
	i + 1 < count(call.operands)
}

_could_follow(operands, subcommands) if {
	every i, subcommand in subcommands {
		_could_be(operands[i], subcommand)
	}
}

_could_be(operand, _) if operand.dynamic

_could_be(operand, subcommand) if operand.text == subcommand

_has_the_rest(call, pattern) if {
	every flag in pattern.flags {
		flag in call.flags
	}
	every word in pattern.words {
		word in {trim_prefix(text, "./") | some field in ["operands", "values"]; some text in call[field]}
	}
}
