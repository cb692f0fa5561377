package skillgate.gates.rules

import data.skillgate.lib.facts
import data.skillgate.lib.match

# Which calls are runs of the policy's checks, and what keeps each from being at least the whole check.

needs contains _script_need(key, candidate.call) if {
	some candidate in _tool_calls
	some key, wanted in input.policy.index.runs
	_may_stand_for(key, wanted, candidate.call)
}

_tool_calls contains {"call": call} if {
	input.policy.index.checks
	some call in match.calls
	call.run
}

# A recipe's own run of a check can guard what the recipe goes on to do.
_tool_calls contains {"call": call, "followed": true} if {
	input.policy.index.checks
	some call in input.followed.calls
	call.run
}

_may_stand_for(key, wanted, call) if {
	wanted.isScript
	call.run.kinds
	not _proof(key).exact
	not _is_run_of(call.run, wanted)
	match.checkout(call.cwd) != ""
}

_script_need(key, call) := {"kind": "script", "command": _source(key), "dir": _folder(_proof(key), match.checkout(call.cwd))}

# A script is also a run of the one command that it stands for.
_forms(run) := array.concat([run], object.get(run, "stands", []))

# Each call with the key of a proof that it comes near to, and its nearest reading.
_attempts contains object.union_n([candidate, {"key": key}, min(readings)[1]]) if {
	some candidate in _tool_calls
	some key, _ in input.policy.index.proofs
	readings := {[[count(reading.faults), count(reading.variables), reading.place], reading] | some reading in _readings(candidate.call, key)}
}

# The runs that have all the words of a check. They may still lack its variables or its folder.
_check_calls contains attempt if {
	some attempt in _attempts
	attempt.faults == []
}

_is_as_wanted(attempt) if [attempt.faults, attempt.variables, attempt.place] == [[], [], ""]

_readings(call, key) := [reading] if {
	key in input.policy.index.checks[call.text]
	wanted := input.policy.index.runs[key]
	reading := object.union(_compare(call, key, call.run, wanted), {"faults": [], "wider": false, "fixes": false})
} else := [_compare(call, key, run, wanted) |
	some wanted in _wanted_forms(key, call)
	some run in _forms(call.run)
	_is_run_of(run, wanted)
]

_wanted_forms(key, call) := array.concat([wanted], facts.value(_script_need(key, call))) if {
	wanted := input.policy.index.runs[key]
	_may_stand_for(key, wanted, call)
} else := [input.policy.index.runs[key]]

# `make lint` is no attempt at `make test`.
_is_run_of(run, wanted) if {
	run.tool == wanted.tool
	_goals(wanted) - _goals(run) == set()
	min([count(_goals(wanted)), 1]) == min([count(_goals(run)), 1])
}

_goals(run) := {arg.key | some arg in run.args; arg.class == "goal"}

_keys(run, field) := {entry.key | some entry in run[field]}

_compare(call, key, run, wanted) := {
	"faults": _faults(_proof(key), run, wanted),
	"variables": _variable_faults(_proof(key), run, wanted),
	"place": _place_fault(call, _proof(key), run, wanted),
	"wider": count([1 | some arg in _added(run, wanted); not arg.class in {"quiet", "same", "fixes"}]) > 0,
	"fixes": count([1 | some arg in _added(run, wanted); arg.class == "fixes"]) > 0,
}

_added(run, wanted) := [arg | some arg in run.args; not arg.key in own] if own := _keys(wanted, "args")

# A fault has a cause in words. With `at`, leaving those words of the call out mends it.
_faults(proof, run, wanted) := [{"cause": "the policy requires its command word for word"}] if {
	proof.exact
} else := faults if {
	faults := array.flatten([
		[_extra(arg) | some arg in _added(run, wanted); not _is_harmless(arg, wanted); not _is_allowed(arg, proof, "allowArgs")],
		[object.union(_lacking(arg.text), {"chosen": arg.class == "path"}) | some arg in wanted.args; arg.class != "quiet"; not arg.key in _keys(run, "args")],
		[_lacking(launcher.name) | some launcher in wanted.launchers; not _has_launcher(run, launcher)],
		[{"cause": "its words are in another order"} | _is_reordered(run, wanted)],
	])
}

_is_harmless(arg, _) if arg.class in {"quiet", "goal"}

# Another value of one of the policy's own flags may override it.
_is_harmless(arg, wanted) if {
	arg.class in {"same", "wider", "fixes"}
	not split(arg.key, "=")[0] in {split(own.key, "=")[0] | some own in wanted.args; own.class != "quiet"}
}

_is_harmless(arg, _) if {
	arg.class == "path"
	arg.key in {".", "./..."}
}

# Beside the check's own paths, one more only adds to the run. Alone it takes the place of all, and so it may of one that holds it.
_is_harmless(arg, wanted) if {
	arg.class == "path"
	own := {concat("", [path.key, "/"]) | some path in wanted.args; path.class == "path"}
	own != set()
	not "./" in own
	not strings.any_prefix_match(replace(arg.key, "::", "/"), own)
}

_is_allowed(arg, proof, list) if {
	some pattern in proof[list]
	some form in arg.forms
	regex.match(pattern, form)
}

_extra(arg) := object.union(_position(arg), {"cause": sprintf(format, [arg.text]), "chosen": arg.class in {"selects", "path"}}) if {
	format := object.get(
		{
			"unknown": "skillgate does not know whether `%s` makes it skip something",
			"program": "`%s` may be another program of that name",
		},
		arg.class, "with `%s` it may not be the whole check",
	)
}

# An unknown flag cannot be left out alone if the next word may be its value.
_position(arg) := {} if {
	arg.class == "unknown"
	contains(concat("", arg.forms), " ")
} else := object.filter(arg, ["at"])

_lacking(word) := {"cause": sprintf("it lacks the policy's `%s`", [word])}

_has_launcher(run, wanted) if {
	some launcher in run.launchers
	some field in ["name", "gives"]
	launcher[field] == wanted[field]
}

# The order of words that the table does not know may matter.
_is_reordered(run, wanted) if {
	own := [arg.key | some arg in wanted.args; arg.class == "unknown"]
	given := [arg.key | some arg in run.args; arg.key in own]
	count(given) >= count(own)
	given != own
}

_variable_faults(proof, run, wanted) := array.concat(
	[{"cause": sprintf("it sets %s, and skillgate does not know such variables to be harmless", [entry.forms[0]])} |
		some entry in run.env
		not entry.key in _keys(wanted, "env")
		not _is_harmless_variable(entry, proof)
	],
	[{"cause": sprintf("it lacks `%s`, one of the variables of the policy's command", [entry.text])} |
		some entry in wanted.env
		not entry.key in _keys(run, "env")
	],
)

_is_harmless_variable(entry, proof) if _is_allowed(entry, proof, "allowEnv")

_is_harmless_variable(entry, proof) if {
	not proof.exact
	entry.class in {"quiet", "same"}
}

_place_fault(call, proof, run, wanted) := "its folder is not known to be in the project" if {
	match.checkout(call.cwd) == ""
} else := sprintf("it ran in %s, not in %s", [run.dir, folder]) if {
	folder := _folder(proof, match.checkout(call.cwd))
	every spelling in array.concat([proof.in], object.get(proof, "inRespelled", [])) {
		not _is_in(call, run, wanted, _folder({"in": spelling}, match.checkout(call.cwd)))
	}
} else := sprintf("the virtual environment %s is not the project's", [run.venv]) if {
	tops := [concat("", [match.folded(top), "/"]) | some top in {input.root, match.checkout(call.cwd)}]
	venv := match.folded(run.venv)
	not strings.any_prefix_match(venv, tops)
	not run.venv == wanted.venv
} else := ""

# The folder of a script's one command is known in full.
_is_in(_, run, wanted, folder) if {
	some wanted_dir in ({concat("/", [folder, wanted.dir]), wanted.dir} | {folder | wanted.dir == "."})
	match.folded(wanted_dir) in {match.folded(run.dir), match.folded(object.get(run, "anchor", run.dir))}
}

# The policy's command may name a folder itself, and `in` may name either end of that step.
_is_in(call, _, wanted, folder) if {
	wanted.dir != "."
	input.policy.index.checks[call.text]
	match.folded(folder) in {match.folded(call.cwd), match.folded(call.run.cwd)}
}

_folder(proof, checkout) := checkout if {
	proof.in == "."
} else := concat("/", [checkout, proof.in])
