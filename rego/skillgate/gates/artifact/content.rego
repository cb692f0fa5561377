# What a write must say and follow: artifact.genre and artifact.read.
package skillgate.gates.artifact

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.host
import data.skillgate.lib.reads

needs contains _genre(file) if {
	some file in _targets
	_genres(file.name)
}

needs contains need if {
	some path in _required
	some need in reads.needs_for(path)
}

needs contains facts.file(real) if some real, _ in _authored

findings contains finding.deny("artifact.genre", reason, fix) if {
	some file in _targets
	allowed := _genres(file.name)
	not file.recursive
	reason := sprintf("%s %s.", [file.name, _genre_fault(file, facts.value(_genre(file)), allowed)])
	fix := sprintf("%s, and start it with a line such as `genre: %s`. Allowed: %s.", [
		host.write_file, allowed[0], concat(", ", allowed),
	])
}

findings contains finding.deny("artifact.read", reason, fix) if {
	some path in _required

	# What is absent, a folder, or too large for any host to show cannot be asked for.
	facts.value(facts.file(path)).bytes <= 4194304
	not _known(path)
	reason := sprintf("%s must be read first, in full and in its current version.", [path])
	fix := sprintf("%s, then send this call again.", [host.read_file(path)])
}

# An agent that knew a file still knows it after its own edit.
updates contains evidence.put("call", "authored", real, true) if {
	_by_write_tool
	some path in _required
	real := facts.value(facts.file(path)).real
	some file in input.writes
	file.real == real
	_known(path)
}

updates contains evidence.put("agent", "authored", real, facts.value(facts.file(real)).sha256) if {
	some real, _ in _authored
}

_authored := input.evidence.call.authored if evidence.succeeded

_known(path) if reads.done(path)

_known(path) if {
	file := facts.value(facts.file(path))
	input.evidence.agent.authored[file.real] == file.sha256
}

_genre(file) := {"kind": "genre", "path": file.path}

_genre_fault(file, found, allowed) := "must declare its genre, and what this command writes is not known yet" if {
	found.unknown
	not file.keeps
} else := "must declare its genre in its first 2,000 characters" if {
	found.genre == ""
} else := sprintf("declares the genre `%s`, which is not allowed there", [found.genre]) if {
	not lower(found.genre) in {lower(genre) | some genre in allowed}
}

_genres(name) := _or_built_in(specs[0].genre) if {
	specs := [spec | some spec in _section.specs; spec.needsGenre; _matches(spec.paths, name)]
	specs != []
} else := _or_built_in([]) if {
	_matches(_section.genrePaths, name)
}

_or_built_in(genres) := genres if {
	genres != []
} else := data.skillgate.gates.artifact.genres

_required contains path if {
	some path in _section.requireReads
	_produces
}

_required contains path if {
	some spec in _section.specs
	some name in _produced
	_matches(spec.paths, name)
	some path in spec.requireReads
}

_produces if _by_write_tool

_produces if _action

_produces if _targets != set()

_produced contains file.name if some file in _targets

_produced contains name if some name in _outputs(_action)
