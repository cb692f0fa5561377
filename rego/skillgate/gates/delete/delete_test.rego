package skillgate.gates.delete_test

import data.skillgate.gates.delete

_deleting(path, more) := {
	"home": "/h", "root": "/h/p", "cwd": "/h/p",
	"shell": {"calls": [{"seq": 1, "program": "rm"}, {"seq": 2, "program": "git", "operands": ["rm"]}]},
	"writes": [object.union({"seq": 1, "op": "delete", "recursive": true, "path": path, "real": path}, more)],
}

# regal ignore:with-outside-test-context
_effects(given) := {finding.effect | some finding in delete.findings with input as given}

# regal ignore:with-outside-test-context
_need(given) := [need | some need in delete.needs with input as given][0]

test_protected_places_are_denied[path] if {
	some path in ["/h/.ssh", "/x/.GIT/objects", "/h/.local/bin", "/h", "/", "C:/"]
	_effects(_deleting(path, {})) == {"deny"}
}

test_other_deletes_pass[name] if {
	some name, given in {
		"look-alike": _deleting("/h/p/.github", {}),
		"not recursive": _deleting("/h/.ssh/a", {"recursive": false}),
		"git rm": _deleting("/h/.ssh", {"seq": 2}),
		"lock": _deleting("/h/p/.git/index.lock", {}),
		"locks": _deleting("/h/p/.git", {"filter": ["-name", "*.lock"]}),
	}
	_effects(given) == set()
}

test_only_the_part_below_the_root_counts if {
	given := _deleting("/h/.codex/w/build", {"rel": "build", "realRel": "build"})
	_effects(object.union(given, {"root": "/h/.codex/w"})) == set()
	_effects(object.union(given, {"root": "/h/.codex"})) == {"deny"}
}

test_how_deep_a_folder_is_searched[path] if {
	some path, levels in {"/h/code": 2, "/tmp/clone": 0, "/srv/a": 2}
	_need(_deleting(path, {})).targets[0].levels == levels
}

test_a_folder_in_the_project_is_searched_one_level_deep if {
	_need(_deleting("/h/p/a", {"realRel": "a"})).targets[0].levels == 1
}

test_the_reason_names_what_is_held[word] if {
	given := _deleting("/a", {})
	some word, held in {"/a/.git": {"place": "/a/.git"}, "config.toml": {"place": "/a", "namedIn": "config.toml"}}
	fact := {"need": _need(given), "value": [object.union(held, {"target": "/a"})]}
	some finding in delete.findings with input as object.union(given, {"facts": [fact]})
	contains(finding.reason, word)
}

test_an_unknown_wrapper_asks if {
	call := {"program": "w", "mayWrap": true, "text": "w", "args": ["rm", "-rf", ".git"], "operands": ["rm", ".git"]}
	_effects({"shell": {"calls": [call]}}) == {"ask"}
	_effects({"shell": {"calls": [object.union(call, {"program": "ssh"})]}}) == set()
}

test_emptying_the_home[name] if {
	some name, [given, want] in {
		"a wildcard": [_deleting("/h/notes", {"among": "/h"}), {"deny"}],
		"a wildcard further down": [_deleting("/h/notes/a", {"among": "/h/notes"}), set()],
		"a find of all": [_deleting("/h", {"filter": ["-mindepth", "1"]}), {"deny"}],
		"a find by name": [_deleting("/h", {"filter": ["-name", "*.o"]}), set()],
	}
	_effects(given) == want
}

test_what_may_go_despite_its_name[name] if {
	some name, given in {
		"a rebase": _deleting("/h/p/.git/rebase-merge", {}),
		"scratch": _deleting("/tmp/x/.git", {}),
		"scratch on Windows": _deleting("/h/AppData/Local/Temp/x/.git", {}),
		"mktemp": _deleting("$(mktemp -d)/.git", {"dynamic": true, "temporary": true}),
		"a copy": _deleting("/h/p/a/.agents", {"rel": "a/.agents", "realRel": "a/.agents"}),
		"a copy in itself": _deleting("/h/.agents/.agents", {}),
	}
	_effects(given) == set()
}

test_a_temporary_folder_that_is_no_scratch[name] if {
	some name, given in {
		"the home": object.union(_deleting("/tmp/h/a/.git", {}), {"home": "/tmp/h"}),
		"above the project": object.union(_deleting("/tmp/r/.git", {}), {"root": "/tmp/r/p"}),
		"a cd that may fail": _deleting("/tmp/x/.git", {"mayStray": true}),
	}
	_effects(given) == {"deny"}
}

test_a_submodules_git_folder[name] if {
	deinit := {"seq": 3, "program": "git", "cwd": "/h/p", "operands": ["submodule", "deinit", "x"]}
	some name, [trees, calls, want] in {
		"removed": [[], [], set()],
		"checked out": [["/h/p/x"], [], {"deny"}],
		"removed by the line": [["/h/p/x"], [deinit], set()],
		"all removed by the line": [["/h/p/y"], [object.union(deinit, {"flags": ["--all"]})], set()],
	}
	fact := {"need": {"kind": "checkedOut", "path": "/h/p/.git/modules/x"}, "value": trees}
	_effects(object.union(_deleting("/h/p/.git/modules/x", {}), {"facts": [fact], "shell": {"calls": calls}})) == want
}
