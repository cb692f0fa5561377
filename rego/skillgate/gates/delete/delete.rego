# METADATA
# description: delete.protected. No recursive delete may take keys, version history or an agent's own set-up.
package skillgate.gates.delete

import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.match
import data.skillgate.lib.text

needs contains _holds if _targets != set()

findings contains finding.deny("delete.protected", reason, _fix) if {
	_losses != set()
	reason := sprintf("This command deletes %s.", [text.some_of(sort(_losses), count(_losses))])
}

findings contains finding.new("delete.protected", "ask", reason, _fix) if {
	some call in input.shell.calls
	call.mayWrap
	not call.program in data.skillgate.gates.delete.elsewhere
	regex.match(`(^| )rm (-\S+ )*-(\w*[rR]|-recursive)`, concat(" ", call.args))
	some operand in call.operands
	not contains(operand, "://")
	regex.match(data.skillgate.gates.delete.pattern, operand)
	reason := sprintf("`%s` may run rm on %s, a protected place.", [text.short(call.text), text.short(operand)])
}

_fix := concat(" ", [
	"Delete only what you mean to, by its own path; with find, leave the protected folder out",
	"(as in `-not -path '*/.git/*' -not -name .git`). If it really must go, ask the user to delete it.",
])

_losses contains _protected_loss(file) if {
	some file in _deletes
	_protected(file)
}

_losses contains sprintf("all that is in the home, %s", [input.home]) if {
	some file in _deletes
	_empties_home(file)
}

_losses contains _loss(held) if {
	_targets != set()
	some held in facts.value(_holds)
}

_protected_loss(file) := "a protected place if the `cd` before it fails (join the two with &&)" if {
	_is_temporary(file)
	file.mayStray
} else := sprintf("%s, a protected place", [text.short(file.path)])

_loss(held) := sprintf("%s, which %s relies on", [held.target, held.namedIn]) if {
	held.namedIn
} else := sprintf("the protected %s (below %s)", [held.place, held.target])

_deletes contains file if {
	some file in input.writes
	file.op == "delete"
	file.recursive
	not file.perhaps
	not file.seq in _git_removals
	not _is_gits_leftover(file)
}

# git rm only takes tracked files.
_git_removals contains call.seq if {
	some call in input.shell.calls
	[call.program, call.operands[0]] == ["git", "rm"]
}

_protected(file) if {
	_has_a_protected_name(file)
	not _is_scratch(file)
	not _is_nested_copy(file)
}

# The home folder is never expendable, whatever it holds now.
_protected(file) if {
	not file.filter
	_is_within(input.home, file.real)
}

_protected(file) if {
	not file.filter
	some path in [file.path, file.real]
	regex.match(`^([A-Z]:)?/$`, path)
}

_has_a_protected_name(file) if {
	some path in [_own_part(file, "path", "rel"), _own_part(file, "real", "realRel")]
	regex.match(data.skillgate.gates.delete.pattern, path)
}

_empties_home(file) if {
	input.home != ""
	_is_within(input.home, object.get(file, "among", file.real))
	not _protected(file)
	regex.match(data.skillgate.gates.delete.anyEntry, concat("", [concat("", [word, " "]) | some word in file.filter]))
}

_is_within(path, folder) if startswith(concat("", [match.folded(path), "/"]), concat("", [trim_suffix(match.folded(folder), "/"), "/"]))

# A project may itself lie in a protected folder, as a host's worktrees do. Then only the part below its root counts.
_own_part(file, whole, relative) := file[relative] if {
	file[relative] != "."
	not _root_is_protected
} else := file[whole]

_root_is_protected if {
	some name in data.skillgate.gates.delete.names
	endswith(input.root, concat("", ["/", name]))
}

_targets contains object.union(target, _spared(file)) if {
	some file in _deletes
	not file.dynamic
	not _protected(file)
	target := {"path": file.real, "filter": object.get(file, "filter", []), "levels": _levels(file)}
}

# A clone in a temporary folder is scratch, and one deep inside the project is a dependency.
_levels(file) := 1 if {
	file.realRel
} else := 2 if {
	startswith(file.real, concat("", [input.home, "/"]))
} else := 0 if {
	_is_in_tmp(concat("", [file.real, "/"]))
} else := 2

_holds := {
	"kind": "holds",
	"targets": sort(_targets),
	"names": data.skillgate.gates.delete.names,
	"parents": sort(_parents),
	"litter": data.skillgate.gates.delete.litter,
	"namedIn": data.skillgate.gates.delete.configs,
}

_parents contains input.home

_parents contains input.root

_parents contains input.cwd
