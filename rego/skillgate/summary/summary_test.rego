package skillgate.summary_test

import data.skillgate.summary
import data.skillgate.testing_test as t

test_session if {
	evidence := {"agent": {"skills": {"pdf": true, "db": true}}, "session": {"switches": {"off": true}, "help": {"x": 1}, "denied": {"pdf": 2}}}
	want := {"off": "session", "skills": ["db", "pdf"], "proofs": 1, "running": 0, "denials": {"pdf": 2}}
	summary.session == want with input as t.event("control", {"evidence": evidence})
}

_document(scope, doc, value) := t.fact({"kind": "evidence", "scope": scope, "doc": doc}, value)

_fetched := t.before("ls", {
	"policies": {"project": {"index": {"proofs": {"k": {"check": {"source": "make"}}}}}},
	"facts": [
		t.file("a", "1"),
		_document("agent", "read//p/a.md", {"read": {"sha256": "0123456789abcdef"}}),
		_document("shared", "proof/project/k//p", {"proof": {"run": {"passed": false, "time": 5}}}),
		_document("shared", "waivers//p", {"rules": {"rule.x": {"from": 7, "until": 9}}}),
	],
})

test_documents_in_words if {
	worded := summary.documents with input as _fetched
	object.keys(worded) == {1, 2, 3}
	worded[1] == {"lookedFor": "this agent's whole read of a.md", "found": "read at SHA-256 0123456789ab"}
	worded[2].lookedFor == "the checkout's last run of `make`"
	startswith(worded[2].found, "it failed at 19")
	worded[3] == {"lookedFor": "waivers", "found": "none"}
}

test_a_waiver_shows_until_it_ends if {
	worded := summary.documents with input as object.union(_fetched, {"time": 8})
	startswith(worded[3].found, "rule.x until 19")
}

test_origins if {
	summary.origins == {
		1: {"record": {"stage": "file-read", "path": "/p/a.md"}},
		2: {"times": {"proof": {"run": 5}}},
		3: {"times": {"rules": {"rule.x": 7}}},
	}
		with input as _fetched
}

test_held if {
	policy := {"rules": [{"id": "few"}], "index": {"proofs": {"k": {"check": {"source": "make"}}}}}
	documents := {
		"proof/user/k//p": {"proof": {"run": {"passed": false, "time": 5}}},
		"agent//read//p/a.md": {"read": {"sha256": "0"}},
		"session/engine": {},
	}
	given := t.event("control", {"policies": {"user": policy}, "documents": documents, "evidence": {"session": {"counts": {"user:few": 2}}}})
	summary.shelves == {"proof/user/k//p"} with input as given
	want := {"skills": [], "reads": ["/p/a.md"], "checks": {"make": false}, "counts": {"rule.few": 2}, "documents": object.remove(documents, ["session/engine"])}
	summary.held == want with input as given
}
