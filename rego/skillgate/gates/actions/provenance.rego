package skillgate.gates.actions

# These go into the preflight row and never deny.
_provenance_warnings contains sprintf("%s: its provenance lacks %s", [file.path, concat(", ", lacking)]) if {
	some file in _derived_files
	lacking := _provenance_lacks(file)
	lacking != []
}

_provenance_warnings contains sprintf("%s: generatedAt is over 24 hours old or in the future", [file.path]) if {
	some file in _derived_files
	_provenance_lacks(file) == []
	not _recent(file.generatedAt)
}

_derived_files contains file if {
	some file in _action.files
	not file.from
	file.role in {"script", "reference"}
}

_provenance_lacks(file) := [field |
	some field in ["version", "generatedAt", "inputs"]
	not _well_formed(field, object.get(file, field, null))
]

_well_formed("version", value) if {
	is_string(value)
	trim_space(value) != ""
}

# Parsing a bad time would be an error, so the pattern admits only what parses.
_well_formed("generatedAt", value) if {
	is_string(value)
	regex.match(`^(19[7-9]|2[01]\d)\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$`, value)
}

_well_formed("inputs", value) if {
	is_array(value)
	value != []
	every entry in value {
		is_string(entry.path)
		is_string(entry.sha256)
		regex.match(`^[0-9a-fA-F]{64}$`, entry.sha256)
	}
}

_day_ms := 86400000

# The day is added by hand, since the 31st of a short month would not parse.
_recent(stamp) if {
	clock := substring(stamp, 10, -1)
	first := time.parse_rfc3339_ns(concat("", [substring(stamp, 0, 8), "01", object.get({"": "T00:00:00Z"}, clock, clock)]))
	age := input.time - ((first / 1000000) + ((to_number(trim_left(substring(stamp, 8, 2), "0")) - 1) * _day_ms))
	age >= 0
	age <= _day_ms
}
