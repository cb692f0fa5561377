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
readings(call) := union({{own}, _other_names(call), _aliases(call), _wrapped(call)}) if {
	own := {"program": lower(call.program), "skip": 0, "sure": true}
}

_other_names(call) := {{"program": lower(call[field]), "skip": skip, "sure": true} | some field, skip in {"family": 0, "runs": 1}}

_aliases(call) := {{"program": alias, "skip": 0, "sure": true} | some alias in call.aliases}

_wrapped(call) := {{"program": lower(regex.replace(operand, `(?i)^.*[/\\]|\.(exe|cmd|bat)$`, "")), "skip": i + 1, "sure": false} |
	call.mayWrap
	some i, operand in call.operands
}

# METADATA
# description: |
#   How a call, read one way, matches a pattern whose program it has. True is for certain; false means that
#   only a run would tell. Undefined when it does not match.
command(call, reading, pattern) := min([max(answers), _has_all(call, "variables", pattern)]) if {
	_has_dashes(call, pattern)
	answers := {min([_fits(call, reading, form), _has_all(call, "settings", form)]) | some form in _forms(pattern)}
}

_forms(pattern) := [pattern, object.union(pattern.means, {"subcommands": subcommands, "words": words})] if {
	subcommands := [_with_home(word) | some word in pattern.means.subcommands]
	words := [_with_home(word) | some word in pattern.means.words]
} else := [pattern]

_with_home(word) := concat("", [input.home, substring(word, 1, -1)]) if {
	regex.match(`^~(/|$)`, word)
} else := word

_has_dashes(_, pattern) if not pattern.dashes

_has_dashes(call, _) if "--" in call.flags

# Of a call's variables or settings. False where only a run would tell one's value.
_has_all(call, field, pattern) := min({true} | {_has(call[field], entry) | some entry in wanted}) if {
	wanted := object.get(pattern, field, [])
	every entry in wanted {
		is_boolean(_has(call[field], entry))
	}
}

_has(entries, wanted) if {
	wanted in entries
} else if {
	endswith(wanted, "=*")
	some entry in entries
	split(entry, "=")[0] == trim_suffix(wanted, "=*")
} else := false if {
	split(wanted, "=")[0] in entries
}

_fits(call, reading, pattern) := _is_sure(call, reading) if {
	_has_the_operands(call, reading, pattern)
	_has_the_rest(call, pattern)
} else := false if {
	some start in _meaning(call, reading).open
	_has_the_rest(call, pattern)
	count(pattern.subcommands) == count(call.meaning.command) + 1
	array.slice(pattern.subcommands, 0, count(call.meaning.command)) == call.meaning.command
	count(call.meaning.command) > 1
	startswith(pattern.subcommands[count(call.meaning.command)], start)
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

_has_the_operands(call, reading, pattern) if {
	operands := array.slice(_operands(call, reading, pattern), 0, count(pattern.subcommands))
	[_usual(operand.text) | some operand in operands] == [_usual(word) | some word in pattern.subcommands]
}

_has_the_operands(call, reading, pattern) if {
	meaning := _meaning(call, reading)
	every i, subcommand in pattern.subcommands {
		_means(meaning, i, subcommand)
	}
}

_meaning(call, reading) := call.meaning if call.meaning.skip == reading.skip

_meaning(call, reading) := call.meaning if {
	reading.skip == 0
	not call.meaning.skip
}

_means(meaning, i, word) if _usual(meaning.command[i]) == _usual(word)

_means(meaning, i, word) if {
	not meaning.command[i]
	_usual(word) in {_usual(target) | some target in meaning.targets}
}

# A word with a dot or a slash is taken for a path.
_usual(word) := lower(word) if {
	on_windows
	regex.match(`[./]`, word)
} else := word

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
		_as_path(word) in {_as_path(text) | some field in _word_fields; some text in object.get(call, field, [])}
	}
}

# An option's value has no usual spelling in the call's meaning.
_as_path(text) := _usual(regex.replace(trim_prefix(replace(text, `\`, "/"), "./"), `(\w)/$`, "$1"))

_word_fields := [["operands"], ["values"], ["meaning", "command"], ["meaning", "targets"]]
