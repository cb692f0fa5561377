package skillgate.gates.router

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

updates contains evidence.record(_skipped, _step)

updates contains evidence.record("empty-snapshot", {"error": facts.error(_ranking_need)})

updates contains evidence.record("catalog-fallback", object.union(_step, {"entries": _ranking.trace.catalog})) if _listing

updates contains evidence.record("none", _outcome) if _shortlist == []

updates contains evidence.record("injected", object.union(_outcome, picked)) if {
	picked := {"via": _shortlist[0].via, "picked": [pick.name | some pick in _shortlist], "why": [pick.reason | some pick in _shortlist]}
}

_step := object.union(_ranking.trace, {"loaded": sort(_loaded)})

_outcome := object.union_n([
	_step,
	{
		"decision": _decision,
		"via": replace(_decision, "fallback", "lexical-fallback"),
		"lexicalTop": [match.name | some match in array.slice(_ranking.matches, 0, 5)],
		"topCoverage": object.get(_ranking, ["matches", 0, "score"], 0),
		"minScore": _settings.minScore,
		"suppressed": [name | some name, _ in input.evidence.session.suggested; _held_back(name)],
		"injected": count(_shortlist),
	},
	_judging,
])

_judging[field] := value if some field, value in {"judgeReason": _fallback_reason}

_judging[field] := _verdict[key] if some field, key in {"judge": "call", "unknown": "unknown"}

_held_back(name) if {
	_suppressed(name)
	name in _considered
	not _matched_routes[name]
}

_considered contains pick.name if some pick in _judge_picks

_considered contains match.name if {
	not _judged
	some match in _near
}

default _decision := "fallback"

_decision := "unsure" if {
	_verdict.unsure
} else := "none" if {
	_judged
	_verdict.picks == []
} else := "pick" if {
	_judged
}
