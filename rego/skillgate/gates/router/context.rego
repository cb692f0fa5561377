package skillgate.gates.router

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

needs contains _listing_need if _listing_due

context contains concat("\n", array.flatten([["<candidate_skills>", _advice], lines, _demands, ["</candidate_skills>"]])) if {
	_routed
	lines := array.concat(
		[_entry(pick.name, pick.reason) | some pick in _shortlist],
		[_entry(name, "already loaded") | some name, found in _files; not name in _listed; found.first != []],
	)
	lines != []
}

context contains concat("\n", ["<available_skills>", "The host listed no skills, so skillgate lists them here.", _listing, "</available_skills>"])

updates contains evidence.put("agent", "catalog", "listed", _ranking.trace.catalogHash) if _listing

_advice := "These skills may fit the request, the best first. Load those that do before you start."

_entry(name, reason) := concat("\n", array.flatten([
	[sprintf("- %s: %s", [name, reason])],
	[sprintf("  READ FIRST: %s/%s", [_files[name].dir, path]) | some path in _files[name].first],
	[sprintf("  available: %s/%s", [_files[name].dir, path]) | some path in _files[name].others],
]))

default _demands := []

_demands := [sprintf(
	"Commands and writes wait until each is loaded, or set aside with `echo 'SKIP NAME reason=REASON'` (%s). Writes also wait for fitting references.",
	[concat(", ", _artifacts[0].candidateReasons)],
)]

_listing_need := {"kind": "listing", "characters": min([_settings.catalogDescMax, 160])}

_listing := facts.value(_listing_need) if _listing_due

_listing_due if {
	_ranking.unlisted
	_settings.catalogFallback
	_ranking.trace.catalog > 0
	object.get(input.evidence.agent, ["catalog", "listed"], "") != _ranking.trace.catalogHash
}
