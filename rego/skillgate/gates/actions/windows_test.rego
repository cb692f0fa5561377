package skillgate.gates.actions_test

import data.skillgate.gates.actions

_mentioning(command, root) := {
	"event": "tool.before",
	"cwd": root,
	"root": root,
	"tool": {"command": command},
	"policy": {"protect": [`bin\Fit.py`], "index": {"protect": `bin\\Fit\.py`}},
}

test_protect_has_no_letter_case_on_windows if {
	some found in actions.findings with input as _mentioning("python BIN/fit.PY", "C:/p")
	startswith(found.reason, "`bin\\Fit.py` is protected")
}

test_protect_keeps_its_letter_case_elsewhere if {
	actions.findings == set() with input as _mentioning("python BIN/fit.PY", "/p")
}
