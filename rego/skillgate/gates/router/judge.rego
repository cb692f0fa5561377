package skillgate.gates.router

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

needs contains _judge_need if {
	_routed
	_has_judge
	not _banned
}

updates contains evidence.add("session", "judge", "timeouts", 1) if _timed_out

updates contains evidence.put("session", "judge", "bannedAt", input.time) if _tripped

# Any timely reply closes the breaker, even a useless one. An error leaves it as it is.
updates contains evidence.drop("session", "judge", "") if {
	input.evidence.session.judge
	failure := object.get(_verdict, "failure", "")
	not failure in {"judge-timeout", "judge-error"}
}

_judge_need := {
	"kind": "judge",
	"topK": _settings.topK,
	"characters": _settings.catalogDescMax,
	"without": [name | some name in _loaded; not _settings.includeLoaded],
}

_has_judge if {
	_ranking
	not _ranking.noJudge
}

_verdict := facts.value(_judge_need) if _has_judge

_judged if {
	_verdict
	not _verdict.failure
}

_judge_picks := [{"name": pick.name, "reason": object.get(pick, "why", "chosen by the judge"), "via": "pick"} | some pick in _verdict.picks]

_timed_out if _verdict.failure == "judge-timeout"

# The second timeout in a row stops the calls for five minutes.
_tripped if {
	_timed_out
	input.evidence.session.judge.timeouts >= 1
}

_banned if evidence.fresh(input.evidence.session.judge.bannedAt, 300000)

_fallback_reason := "judge-banned" if {
	_banned
} else := "judge-timeout-banned" if {
	_tripped
} else := _verdict.failure if {
	_verdict
} else := _ranking.noJudge
