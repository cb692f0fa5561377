package skillgate.gates.agents

import data.skillgate.lib.text

# METADATA
# description: The problems of `input.profile`, for `skillgate agents lint` and the agentspec package.
# entrypoint: true
report := _by_line({_graded(problem) | some problem in problems(_options.profile)})

# This entry point has an input of its own, which is not an event.
_options := object.filter(input, ["profile", "strict"])

_graded(problem) := object.union(problem, {"severity": "error"}) if {
	_options.strict == true
	problem.check in {"unknown-key", "repeated-key", "syntax"}
} else := problem

_by_line(found) := [pair[1] | some pair in sort([[problem.line, problem] | some problem in found])]

# METADATA
# description: Every restriction that a profile breaks, whether built in or set by a layer.
problems(profile) := {_error("front-matter", {"key": "", "line": 1}, message)} if {
	message := {
		"absent": "no front matter: the file must start with a --- line, in UTF-8 or in UTF-16 with a byte order mark",
		"unclosed": "unclosed front matter: a --- line must end it",
		"tooLarge": "too large: the limits are 1 MiB for the file, and 256 KiB or 500 keys for its front matter",
	}[profile.state]
} else := union({
	_syntax(profile), _banned(profile), _unknown(profile), _repeated(profile), _hidden(profile),
	_name(profile), _namesake(profile), _values(profile), _unusual(profile), _tool_entries(profile), _schema(profile),
	_models(profile), _tools(profile), _turns(profile),
})

_error(check, field, message) := {"check": check, "severity": "error", "line": field.line, "field": field.key, "message": message, "layer": ""}

_warning(check, field, message) := object.union(_error(check, field, message), {"severity": "warning"})

# All spellings of a key have one meaning: letter case, separators and synonyms aside.
_meaning(key) := object.get(data.skillgate.gates.agents.synonyms, folded, folded) if {
	folded := regex.replace(lower(key), `[^\pL\pN]`, "")
}

_is_restricted(key) if _meaning(key) in data.skillgate.gates.agents.restricted

_known(profile) := object.union(data.skillgate.gates.agents.keys, further) if {
	further := object.get(data.skillgate.gates.agents.dialectKeys, object.get(profile, "dialect", ""), {})
}

# The field of a key, or the head of the file if there is none.
_place(profile, key) := array.reverse(array.concat([{"key": key, "line": 1}], found))[0] if {
	found := [field |
		some field in profile.fields
		field.key == key
	]
}

_quoted(value) := json.marshal(text.short(value))

_text(field) := object.get(field, "text", "")

_syntax(profile) := stray | loose if {
	stray := {_error("syntax", {"key": "", "line": line}, "the line is not `key: value`") | some line in profile.stray}
	message := "the line is not `key: value`, and is read as part of the description; indent the text under `description: |`"
	loose := {_warning("syntax", {"key": "description", "line": line}, message) | some line in profile.loose}
}

_bans(profile) := built_in | added if {
	built_in := {["", _meaning(key)] | some key in data.skillgate.gates.agents.banned[profile.source]}
	added := {[layer, _meaning(key)] |
		some layer, policy in input.policies
		some key in policy.agents[profile.source].bannedKeys
	}
}

_banned(profile) := {_in_layer(_error("banned-key", field, message), layer) |
	some [layer, meaning] in _bans(profile)
	some field in array.concat(profile.fields, profile.hidden)
	_meaning(field.key) == meaning
	message := sprintf("a %s profile may not declare %s", [profile.source, _quoted(field.key)])
}

_unknown(profile) := {_unknown_key(field) |
	known := _known(profile)
	some field in profile.fields
	not known[field.key]
	not ["", _meaning(field.key)] in _bans(profile)
}

# A host ignores "Tools", and so grants more than the author meant.
_unknown_key(field) := _error("ambiguous", field, sprintf("unknown key %s, which hosts ignore; write %s", [_quoted(field.key), _quoted(meant)])) if {
	_is_restricted(field.key)
	meant := min({key |
		some key, _ in data.skillgate.gates.agents.keys
		_meaning(key) == _meaning(field.key)
		key != "mcp"
	})
} else := _warning("unknown-key", field, sprintf("unknown key %s", [_quoted(field.key)]))

_repeated(profile) := {_repeat(field, profile.fields[first]) |
	meanings := [_meaning(field.key) | some field in profile.fields]
	firsts := {meaning: min({i | some i, other in meanings; other == meaning}) | some meaning in meanings}
	some index, field in profile.fields
	first := firsts[meanings[index]]
	first < index
	meanings[index] != ""
}

_repeat(field, first) := _error("ambiguous", field, _repeat_message(field, first)) if {
	_is_restricted(field.key)
} else := _warning("repeated-key", field, _repeat_message(field, first))

_repeat_message(field, first) := sprintf("duplicate key %s repeats line %d; keep one", [_quoted(field.key), first.line])

_hidden(profile) := {_error("ambiguous", field, message) |
	some field in profile.hidden
	data.skillgate.gates.agents.keys[field.key]
	_is_restricted(field.key)
	not ["", _meaning(field.key)] in _bans(profile)
	message := sprintf("some readers take %s for a key here, and others for text; make it one or the other", [_quoted(field.key)])
}

_name(profile) := set() if {
	profile.dialect in {"copilot", "opencode"}
} else := {_error("name", field, "\"name\" is required")} if {
	field := _place(profile, "name")
	_text(field) == ""
} else := {_error("name", field, message) |
	field := _place(profile, "name")
	not regex.match(_name_form(profile), field.text)
	message := sprintf("\"name\" is %s; it must be lower-case letters and digits joined by single hyphens, as in doc-reviewer", [_quoted(field.text)])
}

_namesake(profile) := {_error("name", _place(profile, "name"), message) |
	message := sprintf("duplicate \"name\": %s has it too, and a host loads only one of them", [profile.namesake])
}

_name_form(profile) := `^[a-z0-9]+([-_][a-z0-9]+)*$` if {
	profile.dialect == "gemini"
} else := `^[a-z0-9]+(-[a-z0-9]+)*$`

_values(profile) := {_error("value", field, sprintf("%s must be %s", [_quoted(field.key), _wanted(known[field.key], field)])) |
	known := _known(profile)
	some field in profile.fields
}

# What a value should have been; undefined if it fits.
_wanted("text", field) := "text" if field.kind != "scalar"

_wanted("list", field) := "a list of names" if field.kind == "nested"

_wanted("count", field) := "a whole number, 0 or more" if not _fits(field, `^(\+?[0-9]{1,15})?$`)

_wanted("boolean", field) := "true or false" if not _fits(field, `^(true|false|True|False|TRUE|FALSE)?$`)

_fits(field, pattern) if {
	field.kind == "scalar"
	regex.match(pattern, _text(field))
}

_unusual(profile) := {_warning("value", field, message) |
	some field in profile.fields
	usual := data.skillgate.gates.agents.usualValues[field.key]
	field.text
	not field.text in usual
	message := sprintf("%s is %s; Claude Code knows %s", [_quoted(field.key), _quoted(field.text), concat(", ", usual)])
}

_tool_entries(profile) := {_entry_problem(_place(profile, key), rule) |
	some key in ["tools", "disallowedTools"]
	some rule in profile.grants[key]
}

_entry_problem(field, rule) := _error("value", field, sprintf("%s has %s, whose parentheses do not pair up", [_quoted(field.key), _quoted(rule.text)])) if {
	rule.malformed
} else := _error("value", field, sprintf("%s has %s, which is not a tool's name; separate names with commas", [_quoted(field.key), _quoted(rule.text)])) if {
	# Here an entry that matches nothing would allow what it is meant to stop.
	field.key == "disallowedTools"
	not regex.match(`^[\w*./:-]+$`, rule.name)
} else := _warning("value", field, sprintf("%s has %s, which is not a tool's name", [_quoted(field.key), _quoted(rule.text)])) if {
	not regex.match(`^[\w*./:-]+$`, rule.name)
}

_schema(profile) := {_error("output-schema", _place(profile, "outputSchema"), message) |
	message := sprintf("\"outputSchema\" cannot be used: %s", [profile.schemaError])
}
