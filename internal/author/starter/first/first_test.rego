package skillgate.rules.first_test

import data.skillgate.rules.first

test_777_is_denied if {
	some finding in first.findings with input.shell.calls as [{"program": "chmod", "args": ["777", "run.sh"]}]
	finding.effect == "deny"
}

test_755_is_allowed if {
	count(first.findings) == 0 with input.shell.calls as [{"program": "chmod", "args": ["755", "run.sh"]}]
}
