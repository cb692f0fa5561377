package skillgate.gates.agents_test

import data.skillgate.gates.agents

hooked := profile("plugin", [field("hooks", 3, "")], {})

need := {"kind": "profile", "type": "a"}

running(grants, event) := object.union(
	{
		"event": "tool.before", "home": "/h", "agent": {"id": "1", "type": "a"},
		"evidence": {"agent": {"profile": {"held": {"path": "/p/a.md", "source": "host", "grants": grants}}}},
	},
	event,
)

raised(given) := {[finding.rule, finding.effect] | some finding in findings} if {
	# regal ignore:with-outside-test-context
	findings := agents.findings with input as given
}

denied := {["agent.tool", "deny"]}

test_a_start_is_judged_by_the_profile if {
	start := {"event": "tool.before", "tool": {"kind": "agent", "type": "a"}}
	agents.needs == {need} with input as start
	raised(object.union(start, {"facts": [{"need": need, "value": hooked}]})) == {["agent.profile", "deny"]}
	raised(object.union(start, {"facts": [{"need": need, "missing": true}]})) == set()
}

test_a_write_is_judged_by_what_it_leaves if {
	write := {"event": "tool.before", "writes": [{"op": "write", "path": "/p/a.md", "real": "/p/a.md"}]}
	written := {"kind": "profile.written", "path": "/p/a.md", "real": "/p/a.md"}
	agents.needs == {written} with input as write
	raised(object.union(write, {"facts": [{"need": written, "value": hooked}]})) == {["agent.profile", "deny"]}
	raised(object.union(write, {"facts": [{"need": written, "error": "unknown"}]})) == {["agent.profile", "warn"]}
}

test_only_a_good_profile_is_pinned if {
	first := {"event": "tool.before", "tool": {"kind": "other", "name": "X"}, "agent": {"id": "1", "type": "a"}}
	agents.needs == {need} with input as first
	broken := object.union(first, {"facts": [{"need": need, "value": hooked}]})
	raised(broken) == {["agent.profile", "deny"]}
	agents.updates == set() with input as broken
	good := object.union(first, {"facts": [{"need": need, "value": profile("host", [], {"grants": {"skills": ["PDF"]}})}]})
	{update.key | some update in agents.updates} == {"held", "pdf"} with input as good
	{update.value | some update in agents.updates} == {{}} with input as object.union(first, {"facts": [{"need": need, "missing": true}]})
}

test_the_pin_outlasts_a_compaction if {
	{update.key | some update in agents.updates} == {"held", "pdf"} with input as running({"skills": ["pdf"]}, {"event": "session.compact"})
}

call(seq, text, more) := object.union({"seq": seq, "text": text, "program": words[0], "args": array.slice(words, 1, 9)}, more) if {
	words := split(text, " ")
}

command(prefix) := object.union(rule(prefix, "bash", concat("", [prefix, ":*"])), {"command": sprintf("^%s( .*)?$", [prefix])})

shell(analysis) := {"tool": {"kind": "shell"}, "shell": analysis}

allowing(analysis) := raised(running({"tools": [command("git log"), command("npx jest")]}, shell(analysis)))

test_every_call_must_be_listed if {
	allowing({"calls": [call(1, "cd x", {}), call(2, "git log", {"env": ["CI=1"]})]}) == set()
	allowing({"calls": [call(2, "jest", {})], "wrappers": [call(1, "npx jest", {})]}) == set()
	allowing({"calls": [call(3, "git log", {})], "wrappers": [call(1, "time bash", {}), call(2, "bash -c x", {})]}) == set()
	allowing({"calls": [call(1, "git log", {}), call(2, "make", {})]}) == denied
	allowing({"calls": [call(1, "git log", {"env": ["PAGER=x"]})]}) == denied
	allowing({"calls": [call(1, "git log", {"afterExport": true})]}) == denied
	allowing({"calls": [], "unparsed": "open quote"}) == denied
}

test_a_redirect_needs_a_tool_that_writes if {
	redirect := object.union(shell({"calls": [call(2, "git log", {})]}), {"writes": [{"seq": 1, "path": "/p/d/a", "real": "/p/d/a", "realRel": "d/a"}]})
	raised(running({"tools": [command("git log")]}, redirect)) == denied
	raised(running({"tools": [command("git log"), rule("Edit", "edit", "")]}, redirect)) == set()
	raised(running({"tools": [command("git log"), object.union(rule("", "write", "d"), {"path": "^d/"})]}, redirect)) == set()
}

reading(path) := {"tool": {"kind": "read", "name": "read_file"}, "reads": [{"path": path, "real": path}]}

test_tools_and_paths if {
	raised(running({"tools": [rule("Read", "read", "")]}, reading("/x"))) == set()
	raised(running({"tools": [rule("Grep", "grep", "")]}, reading("/x"))) == denied
	raised(running({"tools": [rule("Grep", "grep", "")], "memory": true}, reading("/p/agent-memory/a/x"))) == set()
	notes := object.union(rule("", "read", "~/n"), {"path": "^~/n/"})
	raised(running({"tools": [notes]}, reading("/h/n/a"))) == set()
	raised(running({"tools": [notes]}, reading("/h/a"))) == denied
	raised(running({"disallowedTools": [notes]}, reading("/h/n/a"))) == denied
	raised(running({"disallowedTools": [notes]}, object.union(reading("/h/n/a"), shell({"calls": []})))) == denied
	raised(running({"disallowedTools": [rule("Read", "read", "")]}, reading("/x"))) == denied
}

test_named_skills if {
	pdf := object.union(rule("", "skill", "pdf"), {"names": "^pdf$"})
	raised(running({"tools": [pdf]}, {"tool": {"kind": "skill", "skill": "PDF"}})) == set()
	raised(running({"tools": [pdf]}, {"tool": {"kind": "skill", "skill": "xlsx"}})) == denied
	raised(running({"disallowedTools": [pdf]}, {"tool": {"kind": "skill", "skill": "kit:pdf"}})) == denied
}

disallowing(one) := raised(running({"disallowedTools": [push, remove]}, shell({"calls": [one]}))) if {
	push := object.union(command("git push"), {"prefix": {"program": "git", "subcommands": ["push"], "flags": [], "words": []}})
	remove := object.union(command("rm -rf"), {"prefix": {"program": "rm", "subcommands": [], "flags": ["-r", "-f"], "words": []}})
}

test_a_disallowed_command_matches_broadly if {
	disallowing(call(1, "git -C x push", {"operands": ["push"]})) == denied
	disallowing(call(1, "rm x -fr", {"flags": ["-f", "-r"]})) == denied
	disallowing(call(1, "rm -f x", {"flags": ["-f"]})) == set()
	disallowing(call(1, "git $X", {"operands": ["$X"], "dynamic": [0]})) == {["agent.tool", "ask"]}
	disallowing(call(1, "$X push", {"program": "", "operands": ["push"]})) == {["agent.tool", "ask"]}
	disallowing(call(1, "$X test", {"program": "", "operands": ["test"]})) == set()
	disallowing(call(1, "retry git push", {"mayWrap": true, "operands": ["git", "push"]})) == {["agent.tool", "ask"]}
}

counted(counts) := {"evidence": {"agent": {"profile": counts}}}

test_turns if {
	used := object.union(counted({"turns": 2}), {"tool": {"kind": "other", "name": "X"}})
	raised(running({"maxTurns": 3}, used)) == set()
	raised(running({"maxTurns": 2}, used)) == {["agent.turns", "deny"]}
	raised(running({}, object.union(used, {"policies": {"user": {"agents": {"host": {"maxTurns": 2}}}}}))) == {["agent.turns", "deny"]}
	{update.op | some update in agents.updates} == {"add"} with input as running({"maxTurns": 2}, {"event": "step"})
	{update.op | some update in agents.updates} == {"delete"} with input as running({}, object.union(used, {"event": "agent.start"}))
}

answering(fact, refusals) := running({"outputSchema": "s.json"}, object.union(counted({"refusals": refusals}), {
	"event": "answer",
	"facts": [object.union(fact, {"need": {"kind": "profile.output", "profile": "/p/a.md", "schema": "s.json"}})],
}))

test_an_answer_is_refused_three_times if {
	unfit := {"value": {"total": 1, "violations": ["$: wrong"]}}
	count(agents.needs) == 1 with input as answering(unfit, 0)
	raised(answering(unfit, 2)) == {["agent.output", "deny"]}
	raised(answering(unfit, 3)) == {["agent.output", "warn"]}
	raised(answering({"error": "gone"}, 0)) == {["agent.output", "warn"]}
	raised(answering({"value": {"total": 0}}, 2)) == set()
	{update.op | some update in agents.updates} == {"add"} with input as answering(unfit, 0)
	{update.op | some update in agents.updates} == {"delete"} with input as answering({"value": {"total": 0}}, 2)
}

test_a_runtimes_tool_goes_by_its_kind if {
	grants := {"tools": [], "disallowedTools": [{"text": "Write", "name": "write", "tool": "^write$", "specifier": ""}]}
	own := running(grants, {"tool": {"kind": "write", "name": "fs_write"}})
	raised(own) == denied
	raised(object.union(own, {"host": "claude"})) == set()
	raised(object.union(own, {"tool": {"name": "mcp__fs__write"}})) == set()
	like_a_hosts := running(grants, {"tool": {"kind": "write", "name": "replace"}})
	raised(like_a_hosts) == set()
	given := object.union(like_a_hosts, {"evidence": {"agent": {"profile": {"held": {"given": true}}}}})
	raised(given) == denied
	raised(object.union(given, {"tool": {"name": "Edit"}})) == set()
}
