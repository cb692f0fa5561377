package skillgate.gates.agents_test

import data.skillgate.gates.agents

field(key, line, text) := {"key": key, "line": line, "kind": "scalar", "text": text}

rule(text, name, specifier) := {"text": text, "name": name, "tool": sprintf("^%s$", [name]), "specifier": specifier}

profile(source, fields, more) := object.union(
	{
		"path": "/p/a.md", "source": source, "state": "present", "hidden": [],
		"fields": array.concat([field("name", 2, "a")], fields),
		"grants": {"tools": [], "disallowedTools": []},
	},
	more,
)

found(given) := [[problem.severity, problem.check, problem.line] | some problem in report] if {
	# regal ignore:with-outside-test-context
	report := agents.report with input as given
}

test_a_plain_profile_has_no_problems if found({"profile": profile("plugin", [field("maxTurns", 3, "0")], {})}) == []

test_front_matter_must_be_there if found({"profile": profile("host", [], {"state": "absent"})}) == [["error", "front-matter", 1]]

test_banned_keys_depend_on_the_source[key] if {
	some key in ["hooks", "mcp", "mcpServers", "permissionMode"]
	fields := [{"key": key, "line": 3, "kind": "scalar"}]
	found({"profile": profile("plugin", fields, {})}) == [["error", "banned-key", 3]]
	found({"profile": profile("host", fields, {})}) == []
}

test_a_banned_key_counts_in_any_spelling_and_reading if {
	found({"profile": profile("plugin", [], {"hidden": [{"key": "MCP_servers", "line": 4}]})}) == [["error", "banned-key", 4]]
}

test_strict_makes_errors_of_unknown_keys_and_loose_lines if {
	given := {"profile": profile("host", [field("author", 3, "")], {"loose": [5]})}
	found(given) == [["warning", "unknown-key", 3], ["warning", "syntax", 5]]
	found(object.union(given, {"strict": true})) == [["error", "unknown-key", 3], ["error", "syntax", 5]]
}

test_readings_must_agree_on_a_restricted_field if {
	fields := [field("name", 3, "b"), field("Model", 4, ""), field("color", 5, ""), field("color", 6, "")]
	found({"profile": profile("host", fields, {"hidden": [{"key": "tools", "line": 7}, {"key": "user", "line": 8}]})}) == [
		["error", "ambiguous", 3], ["error", "ambiguous", 4], ["warning", "repeated-key", 6], ["error", "ambiguous", 7],
	]
}

test_names if {
	underscored := {"fields": [field("name", 2, "a_b")]}
	found({"profile": profile("host", [], underscored)}) == [["error", "name", 2]]
	found({"profile": profile("host", [], object.union(underscored, {"dialect": "gemini"}))}) == []
	found({"profile": profile("host", [], {"fields": []})}) == [["error", "name", 1]]
	found({"profile": profile("host", [], {"fields": [], "dialect": "opencode"})}) == []
	found({"profile": profile("host", [], {"namesake": "/p/b.md"})}) == [["error", "name", 2]]
}

test_values if {
	fields := [
		field("maxTurns", 3, "-1"), field("background", 4, "yes"), field("effort", 5, "extreme"),
		{"key": "model", "line": 6, "kind": "list"}, {"key": "skills", "line": 7, "kind": "nested"}, field("outputSchema", 8, ""),
	]
	found({"profile": profile("host", fields, {"schemaError": "gone", "stray": [9]})}) == [
		["error", "value", 3], ["error", "value", 4], ["warning", "value", 5], ["error", "value", 6], ["error", "value", 7],
		["error", "output-schema", 8], ["error", "syntax", 9],
	]
}

test_a_misspelt_list_is_an_error_where_it_would_allow_more if {
	odd := rule("a; b", "a; b", "")
	fields := [field("tools", 3, ""), field("disallowedTools", 4, "")]
	found({"profile": profile("host", fields, {"grants": {"tools": [odd], "disallowedTools": [odd]}})}) == [["warning", "value", 3], ["error", "value", 4]]
	found({"profile": profile("host", fields, {"grants": {"tools": [object.union(odd, {"malformed": true})]}})}) == [["error", "value", 3]]
}

limited(limits, fields, grants) := found({
	"profile": profile("host", fields, {"grants": grants}),
	"policies": {"user": {"agents": {"host": limits, "plugin": {"bannedKeys": ["name"]}}}},
})

test_a_policy_adds_banned_keys_models_and_a_ceiling if {
	limits := {"bannedKeys": ["memoryScope"], "models": ["claude-*[1m]"], "maxTurns": 5}
	limited(limits, [field("model", 3, "Claude-x[1m]"), field("maxTurns", 4, "5")], {"maxTurns": 5}) == []
	limited(limits, [field("memory", 3, "user"), field("maxTurns", 4, "6")], {"maxTurns": 6}) == [
		["error", "model", 1], ["error", "banned-key", 3], ["error", "max-turns", 4],
	]
}

test_listed_tools_must_lie_within_the_policys if {
	limits := {"tools": [
		rule("Grep", "grep", ""), rule("Edit(docs/**)", "edit", "docs/**"), rule("WebFetch(domain:a)", "webfetch", "domain:a"),
		object.union(rule("Bash(git:*)", "bash", "git:*"), {"command": "^git( .*)?$"}),
		object.union(rule("Agent(a, b)", "agent", "a, b"), {"names": "^a$|^b$"}),
	]}
	within := [rule("", "grep", "x"), rule("", "edit", "./docs/a/*"), rule("", "bash", "git log:*"), rule("", "task", "b"), rule("", "webfetch", "domain:a")]
	limited(limits, [], {"tools": within}) == []
	every tools in [[], [rule("", "bash", "")], [rule("", "edit", "docs/../x")], [rule("", "agent", "a, c")], [rule("", "write", "")]] {
		limited(limits, [], {"tools": tools}) == [["error", "tools", 1]]
	}
}
