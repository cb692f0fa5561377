package skillgate.rules.images_test

import data.skillgate.rules.images

test_latest_is_denied_behind_sudo if {
	some finding in images.findings with input as data.fixtures.sudo_latest
	finding.rule == "images.latest"
	contains(finding.reason, "app:latest")
}

test_a_version_is_allowed if {
	images.findings == set() with input.shell.calls as [{"program": "docker", "args": ["run", "app:1.4.2"]}]
}

test_a_mention_is_allowed if {
	images.findings == set() with input.shell.calls as [{"program": "echo", "args": ["app:latest"]}]
}
