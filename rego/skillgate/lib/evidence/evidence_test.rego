package skillgate.lib.evidence_test

import data.skillgate.lib.evidence

test_a_plugins_prefix_may_be_left_out if {
	evidence.same_skill("docs:PDF", "/pdf")
	evidence.same_skill("pdf", "docs:pdf")
	not evidence.same_skill("docs:pdf", "other:pdf")
	not evidence.same_skill("my-pdf", "pdf")
}

test_a_profiles_skills_are_loaded_from_the_first_event if {
	listed := {"need": {"kind": "profile", "type": "a"}, "value": {"grants": {"skills": ["xlsx"]}}}
	evidence.skill_loaded("xlsx") with input as {"agent": {"type": "a"}, "facts": [listed]}
	not evidence.skill_loaded("xlsx") with input as {"agent": {"type": "b"}, "facts": [listed]}
}
