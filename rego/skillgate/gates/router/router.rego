# METADATA
# description: Shortlists the skills that fit a user's prompt. It objects to nothing.
package skillgate.gates.router

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.switches

needs contains _ranking_need if _on

needs contains _route_need(row) if {
	_routed
	some row in _routes
	_ranking.installed[row.skill]
}

# METADATA
# description: The shortlist. Routes come first, then the judge's picks or else the lexical ones.
skills := [{"name": pick.name, "reason": pick.reason} | some pick in _shortlist]

updates contains evidence.add("session", "suggested", pick.name, 1) if some pick in _shortlist

updates contains evidence.put("agent", "candidates", pick.name, evidence.turn) if {
	_binding
	some pick in _shortlist
}

_on if {
	input.source == "user"
	not switches.off
}

_on if {
	input.source == "user"
	_locking != []
}

# The ranking goes past the shortlist, since some of it may be loaded or suppressed.
_ranking_need := {"kind": "ranking", "limit": _settings.topK + 5, "names": sort({row.skill | some row in _routes})}

_ranking := facts.value(_ranking_need)

_skipped := "empty-snapshot" if {
	_ranking.trace.catalog == 0
} else := "empty-query" if {
	_ranking.trace.queryLen < 2
} else := "skip-self" if {
	_ranking.own
} else := "empty-pool" if {
	_has_judge
	facts.missing(_judge_need)
}

_routed if {
	_ranking
	_settings.topK > 0
	not _skipped
}

_route_need(row) := object.union({"kind": "route"}, object.filter(row, ["patterns", "unless"]))

_matched_routes[skill] contains name if {
	some name, row in _routes
	skill := _ranking.installed[row.skill]
	facts.value(_route_need(row))
}

# A skill that fits much worse than the best one is a chance match, also when the best one is loaded.
_near := [match | some match in _ranking.matches; match.fit >= 0.5]

_near_and_open := [match | some match in _near; _open(match.name)]

default _model_picks := []

# The best skill decides whether the prompt needs any. Its neighbours come along, for the model to choose among.
_model_picks := [pick | some pick in _judge_picks; _open(pick.name)] if {
	_judged
} else := [_lexical_pick(match) | some match in _near_and_open] if {
	_near_and_open[0].score >= _settings.minScore
}

_lexical_pick(match) := {"name": match.name, "reason": concat("", ["matches ", concat(", ", match.words)]), "via": "lexical-fallback"}

# A route is a rule, not a guess, so it is never suppressed.
_shortlist := array.slice(array.concat(fixed, chosen), 0, _settings.topK) if {
	_routed
	fixed := [{"name": skill, "reason": sprintf("the `%s` route matches", [min(names)]), "via": concat("-", [min(names), "rule"])} |
		some skill, names in _matched_routes
		not _left_out(skill)
	]
	chosen := [pick | some pick in _model_picks; not _matched_routes[pick.name]]
}

_open(name) if {
	not _suppressed(name)
	not _left_out(name)
}

_suppressed(name) if input.evidence.session.suggested[name] >= _settings.suppressAfter

_loaded := object.keys(object.get(input.evidence.agent, "skills", {})) | evidence.skills_now_loaded

_is_loaded(name) if {
	some loaded in _loaded
	evidence.same_skill(loaded, name)
}

_left_out(name) if {
	_is_loaded(name)
	not _settings.includeLoaded
}
