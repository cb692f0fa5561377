package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# Where runs are kept. A checkout has the last run of each check. A repository has its passes, by content, for all its worktrees.
# Each pass has a document of its own, so that two sessions cannot undo each other's. One more lists them, for dropping the oldest.

_proof(key) := input.policy.index.proofs[key]

_source(key) := _proof(key).check.source

# A checkout's runs outlive the session. So do those of `skillgate run`, which has no session of the agent's.
_shelf(key, checkout) := facts.document("shared", concat("/", ["proof", input.layer.name, key, checkout]))

_session_key(key, checkout) := evidence.key([input.layer.name, key, checkout])

# The latest run that counted, passed or failed. With bound files it has their digest as `tree`, a `state`, and in git the `repository`.
_last_run(key, checkout) := max(runs)[1] if {
	runs := {[run.time, run] | run := facts.value(_shelf(key, checkout)).proof.run} | {[run.time, run] |
		run := input.evidence.session.passed[_session_key(key, checkout)]
	}
}

_bound_files(proof, checkout) := object.union({"dir": checkout, "globs": proof.unchanged}, object.filter(proof, ["except"]))

_tree(proof, checkout) := object.union(_bound_files(proof, checkout), {"kind": "tree"})

_tree_since(key, checkout) := object.union(_tree(_proof(key), checkout), {"since": object.get(run, "state", run.tree)}) if {
	run := _last_run(key, checkout)
}

_is_same(tree, _) if tree.same

_is_same(tree, digest) if tree.digest == digest

# Half of a SHA-256 keeps the list of passes short.
_pass_name(digest) := substring(digest, 0, 32)

_pass_need(key, repository, name) := facts.document("shared", concat("/", ["pass", input.layer.name, key, repository, name]))

# Its section "times" has every pass, and "states" the latest few, which a denial compares with.
_passes_need(key, repository) := facts.document("shared", concat("/", ["passes", input.layer.name, key, repository]))

_passes(key, repository) := object.union(
	{"times": {}, "states": {}},
	object.union_n([kept | kept := facts.value(_passes_need(key, repository))]),
)

# The names of a repository's passes, the latest first.
_latest_first(times) := [entry[1] | some entry in array.reverse(sort([[at, name] | some name, at in times]))]

_in(need, update) := object.union(update, {"doc": need.doc})

# The updates that keep a pass on a tree, and drop what then is too old.
_keeping(key, tree) := (kept | dropped) | unlisted if {
	name := _pass_name(tree.digest)
	list := _passes_need(key, tree.repository)
	passes := _passes(key, tree.repository)
	older := _latest_first(object.remove(passes.times, [name]))
	limits := data.skillgate.gates.rules.passes
	kept := {
		_in(_pass_need(key, tree.repository, name), evidence.put("shared", "proof", "run", {"time": input.time, "passed": true})),
		_in(list, evidence.put("shared", "times", name, input.time)),
		_in(list, evidence.put("shared", "states", name, tree.state)),
	}
	dropped := {update |
		some old in array.slice(older, limits.kept - 1, count(older))
		some update in _dropping(key, tree.repository, old)
	}
	unlisted := {_in(list, evidence.drop("shared", "states", old)) |
		some old in array.slice(older, limits.compared - 1, count(older))
		passes.states[old]
	}
}

_dropping(key, repository, name) := {
	_in(_pass_need(key, repository, name), evidence.drop("shared", "", "")),
	_in(_passes_need(key, repository), evidence.drop("shared", "times", name)),
	_in(_passes_need(key, repository), evidence.drop("shared", "states", name)),
}
