package skillgate.gates.guard_test

import data.skillgate.gates.guard

_policy_file := {"kind": "layer", "place": "/p/.skillgate", "path": "/p/.skillgate/policy.json", "rel": ".skillgate/policy.json"}

test_what_git_sweeps_away[name] if {
	some name, [call, file, want] in {
		"stash -u": [{"operands": ["stash", "push"], "flags": ["--include-untracked"]}, {"state": "untracked"}, 1],
		"stash": [{"operands": ["stash", "push"]}, {"state": "untracked"}, 0],
		"stash -a": [{"operands": ["stash", "save"], "meaning": {"command": ["stash", "push"]}, "flags": ["--all"]}, {"state": "ignored"}, 1],
		"a staged policy": [{"operands": ["stash", "push"]}, {"state": "staged"}, 1],
		"a changed plugin": [{"operands": ["stash", "push"]}, {"state": "changed", "kind": "plugins"}, 1],
		"the same hooks": [{"operands": ["stash", "push"]}, {"state": "changed", "kind": "settings", "sameHooks": true}, 0],
		"clean": [{"operands": ["clean"]}, {"state": "untracked", "kind": "settings"}, 1],
		"a new folder": [{"operands": ["clean"]}, {"state": "untracked", "inNewFolder": true}, 0],
		"clean -dx": [{"operands": ["clean"], "flags": ["-d", "-x"]}, {"state": "ignored", "inNewFolder": true}, 1],
		"clean -X with a path": [{"operands": ["clean", "."], "flags": ["-X"]}, {"state": "ignored", "inNewFolder": true}, 1],
		"excluded": [{"operands": ["clean"], "values": [".skillgate/"]}, {"state": "untracked"}, 0],
	}
	given := {"shell": {"calls": [object.union({"program": "git", "text": "git", "cwd": "/p"}, call)]}}
	some need in guard.needs with input as given
	fact := {"need": need, "value": [object.union(_policy_file, file)]}
	count(guard.findings) == want with input as object.union(given, {"facts": [fact]})
}
