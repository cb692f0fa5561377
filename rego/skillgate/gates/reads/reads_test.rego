package skillgate.gates.reads_test

import data.skillgate.gates.reads
import data.skillgate.testing_test as t

_shown := {"reads": [{"real": "/p/a", "shown": true, "exists": true}]}

_notes := {"reads": {"/p/a": "1"}}

_printed(answer) := t.fact({"kind": "output", "file": "/p/a"}, answer)

test_a_file_is_hashed_before_it_is_shown_unless_it_is_huge[bytes] if {
	some bytes, want in {10: {["set", "reads"]}, 5000000: set()}
	facts := [t.fact({"kind": "stat", "path": "/p/a"}, {"bytes": bytes}), t.file("/p/a", "1")]
	given := t.before("cat a", object.union(_shown, {"facts": facts}))
	t.changes(reads.updates) == want with input as given
	count(reads.needs) == 1 + count(want) with input as given
}

test_only_a_whole_read_is_recorded[name] if {
	some name, [fields, want] in {
		"a read tool": [{"tool": {"kind": "read"}, "facts": [t.file("/p/a", "1")]}, {["set", "read"]}],
		"not yet seen": [{"tool": {"kind": "read"}, "result": {"unseen": true}, "facts": [t.file("/p/a", "1")]}, {["set", "read"], ["set", "unseen"]}],
		"cut short": [{"tool": {"kind": "read"}, "result": {"truncated": true}, "facts": [t.file("/p/a", "1")]}, set()],
		"changed meanwhile": [{"tool": {"kind": "read"}, "facts": [t.file("/p/a", "2")]}, set()],
		"a cat that shows it": [{"facts": [t.file("/p/a", "1"), _printed(true)]}, {["set", "read"]}],
		"a cat that does not": [{"facts": [t.file("/p/a", "1"), _printed(false)]}, set()],
	}
	t.changes(reads.updates) == want with input as t.after(_notes, fields)
}

test_a_result_needs_the_file_its_note_and_the_output if {
	{need.kind | some need in reads.needs} == {"file", "evidence", "output"} with input as t.after(_notes, {})
}
