package skillgate.gates.router

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

needs contains _resources_need(name) if some name in _leaders

# Routed reads last until the user's next prompt.
updates contains evidence.drop("agent", "routed", "") if {
	input.source == "user"
	input.evidence.agent.routed
}

updates contains evidence.put("agent", "routed", name, {"dir": found.dir, "hasReferences": found.first != []}) if {
	_binding
	some name, found in _files
}

_resources_need(name) := {"kind": "resources", "skill": name, "limit": 5, "paths": sort(paths)} if {
	paths := {path |
		some row in _routes
		_ranking.installed[row.skill] == name
		some path in row.read
	}
}

_listed contains pick.name if some pick in _shortlist

# The skills whose files are looked into. A lexical pick must be a clear winner, since its files may become a demand.
_leaders := array.slice(array.concat(chosen, winners), 0, object.get(_resource_routing, "topN", _settings.topK)) if {
	_routed
	chosen := [pick.name | some pick in _shortlist; pick.via != "lexical-fallback"]
	winners := [name | some name in _winners; not name in chosen]
}

_winners contains best.name if {
	best := _near[0]
	_worth_opening(best)
	best.score >= _settings.minScore
	best.coverage >= _resource_routing.minScore
	best.fit - object.get(_ranking, ["matches", 1, "fit"], 0) >= _resource_routing.minMargin
}

_worth_opening(match) if {
	match.hasFiles
	match.name in _listed
}

_worth_opening(match) if {
	_binding
	match.name in _listed
}

# A loaded skill is not suggested again, but its references still bear on this turn's files.
_worth_opening(match) if {
	_binding
	match.hasFiles
	_is_loaded(match.name)
}

_files[name] := {"dir": found.dir, "first": sort(first), "others": others} if {
	some name in _leaders
	found := facts.value(_resources_need(name))
	first := {file.path |
		some file in found.files
		startswith(file.path, "references/")
		file.score >= _resource_routing.resourceMinScore
	} | {path | some path in found.present}
	others := [file.path | some file in found.files; not file.path in first]
}
