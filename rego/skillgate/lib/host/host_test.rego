package skillgate.lib.host_test

import data.skillgate.lib.host

test_each_host_gets_its_own_tool if {
	tools := {"claude": "Skill tool", "dsh": "skill tool", "gemini": "activate_skill tool", "opencode": "skill tool"}
	every name, tool in tools {
		contains(host.load_skill({"name": "pdf", "dir": "/s/pdf"}), tool) with input as {"host": name}
	}
}

test_codex_gets_a_command_that_runs_as_written if {
	fix := host.load_skill({"name": "pdf", "dir": "/it's here/pdf"}) with input as {"host": "codex"}
	contains(fix, `cat '/it'\''s here/pdf/SKILL.md'`)
}

test_codex_without_a_folder if {
	contains(host.load_skill({"name": "pdf"}), "its SKILL.md") with input as {"host": "codex"}
}

test_no_host_names_no_tool if {
	host.load_skill({"name": "pdf"}) == "Load the skill `pdf`" with input as {}
	host.read_file("a.md") == "Read all of a.md" with input as {"host": "other"}
}

test_each_host_writes_with_its_own_tool if {
	every name, tool in {"claude": "Write tool", "codex": "apply_patch", "gemini": "write_file", "other": "a file tool"} {
		contains(host.write_file, tool) with input as {"host": name}
	}
}

test_only_a_shell_that_keeps_its_folder_is_told_to_cd if {
	every name, way in {"claude": "`cd /p`", "dsh": "workdir set to /p", "gemini": "dir_path set to /p", "codex": "start Codex in /p"} {
		contains(host.run_in("/p"), way) with input as {"host": name}
	}
}

test_a_sandboxed_host_pipes_under_pipefail if {
	host.piped("make") == "set -o pipefail; make | tail" with input as {"host": "codex"}
	host.piped("make") == "skillgate run -- make" with input as {"host": "claude"}
}
