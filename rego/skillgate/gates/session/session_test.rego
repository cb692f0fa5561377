package skillgate.gates.session_test

import data.skillgate.gates.session
import data.skillgate.testing_test as t

_unseen := {"evidence": {"agent": {"unseen": {"skill:pdf": true}}}}

test_updates[name] if {
	some name, [given, want] in {
		"the user's prompt starts a turn": [t.event("prompt", {"source": "user"}), {["add", "turn"]}],
		"a slash command loads": [t.event("prompt", {"source": "host", "loaded": ["PDF"]}), {["set", "skills"]}],
		"a load is noted": [t.event("tool.before", {"tool": {"kind": "skill", "skill": "/pdf"}}), {["set", "skill"]}],
		"a failed load": [t.after({"skill": {"name": "pdf"}}, {"result": {"ok": false}}), set()],
		"an unpaired load": [t.after({}, {}), set()],
		"a load not yet seen": [t.after({"skill": {"name": "pdf"}}, {"result": {"unseen": true}}), {["set", "skills"], ["set", "unseen"]}],
		"a step shows results": [t.event("step", _unseen), {["delete", "unseen"], ["set", "steps"]}],
		"so does a denial, without steps": [t.before("ls", _unseen), {["delete", "unseen"]}],
	}
	t.changes(session.updates) == want with input as given
}

test_compaction_forgets_the_agents_evidence if {
	session.updates == {{"op": "clear", "scope": "agent"}} with input as t.event("session.compact", {})
}
