package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.text

# Two documents outlive the session and say whether an action is under way. They change at the same moment, so each has one writer.
# The agent's calls write the launch: {id, session, turn, time, handed, left, …}, where `left` says that it has outlasted its call.
# `skillgate run` and `skillgate settle` write the run: {call, time, launch, ended, note}, where `launch` is the id that it took over.

findings contains finding.deny("action.pending", reason, _wait_fix(commands[0])) if {
	commands := sort([action.command | some action in _launched; _pending(action.key); not _mine_to_take(action.key)])
	listed := text.some_of([sprintf("`%s`", [command]) | some command in commands], count(commands))
	reason := sprintf("An earlier call has started %s, which is still running or queued.", [listed])
}

_wait_fix(command) := concat(" ", [
	sprintf("Wait for the result of `%s`.", [command]),
	sprintf("If that run was lost, ask the user to run `skillgate settle --failed %s`.", [_quoted(command)]),
	"For a run in the foreground, their next message is enough.",
])

needs contains need if {
	some key in _tracked_keys
	some need in _job_needs(key)
}

_tracked_keys contains action.key if some action in _launched

_tracked_keys contains _run.command if _run.action != []

_tracked_keys contains key if some key, _ in _launches

_job_needs(key) := {facts.document("shared", _job_doc(kind, key)) | some kind in ["launch", "run"]}

_job_doc(kind, key) := concat("/", ["cluster", kind, key, input.layer.name, input.root])

_job(kind, key) := facts.value(facts.document("shared", _job_doc(kind, key))).job.last

_put_job(kind, key, value) := object.union(evidence.put("shared", "job", "last", value), {"doc": _job_doc(kind, key)})

_drop_launch(key) := object.union(evidence.drop("shared", "", ""), {"doc": _job_doc("launch", key)})

_taken(key) if _job("run", key).launch == _job("launch", key).id

_open_launch(key) := _job("launch", key) if not _taken(key)

_under_way(key) if _job("run", key).ended == false

_pending(key) if _under_way(key)

_pending(key) if _open_launch(key).left

# The user may have refused the call, and then no result comes.
_pending(key) if {
	launch := _open_launch(key)
	[launch.session, launch.turn] == [input.session, evidence.turn]
}

# The first release kept this in the session alone.
_pending(key) if {
	run := input.evidence.session.running[_running_key(key)]
	not run.key
	true in {run.background, run.turn == evidence.turn}
}

_mine_to_take(key) if {
	_by_runner
	_open_launch(key).handed
	not _under_way(key)
}
