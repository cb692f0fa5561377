package skillgate.gates.prepush_test

import data.skillgate.gates.prepush
import data.skillgate.testing_test as t

_notes := {"cleared": {"cleared/project/k//p": true}}

test_a_clearance_ends_with_its_call if {
	updates := prepush.updates with input as t.after(_notes, {"result": {"ok": false}})
	{[update.op, update.doc] | some update in updates} == {["delete", "cleared/project/k//p"]}
}

test_a_background_job_keeps_its_clearance if {
	prepush.updates == set() with input as t.after(_notes, {"tool": {"background": true}})
}
