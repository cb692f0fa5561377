# METADATA
# description: Inputs and questions that the bundle's tests share.
package skillgate.testing_test

base := {
	"session": "s",
	"time": 1000000,
	"cwd": "/p",
	"root": "/p",
	"settings": {},
	"layers": [],
	"policies": {},
	"facts": [],
	"evidence": {"session": {}, "agent": {}, "call": {}},
}

event(name, fields) := object.union_n([base, {"event": name}, fields])

# A call from its words. What starts with a dash is a flag.
call(seq, text) := {
	"seq": seq,
	"program": words[0],
	"args": args,
	"text": text,
	"cwd": "/p",
	"operands": [arg | some arg in args; not startswith(arg, "-")],
	"flags": [arg | some arg in args; startswith(arg, "-")],
} if {
	words := split(text, " ")
	args := array.slice(words, 1, count(words))
}

before(command, fields) := event("tool.before", object.union(
	{"call": "c", "tool": {"kind": "shell", "name": "Bash", "digest": "d", "command": command}, "shell": {"calls": [call(1, command)]}},
	fields,
))

after(notes, fields) := event("tool.after", object.union(
	{"call": "c", "tool": {"kind": "shell", "name": "Bash", "digest": "d"}, "result": {"ok": true}, "evidence": {"call": notes}},
	fields,
))

fact(need, value) := {"need": need, "value": value}

file(path, sha256) := fact({"kind": "file", "path": path}, {"real": path, "sha256": sha256, "bytes": 1, "modifiedAt": sha256})

summary := fact({"kind": "output.summary"}, {"excerpt": "out", "sha256": "o"})

rules(findings) := {finding.rule | some finding in findings}

says(findings, words) if {
	some finding in findings
	contains(concat(" ", [finding.reason, finding.fix]), words)
}

changes(updates) := {[update.op, update.section] | some update in updates}

records(updates, stage) := [update.value | some update in updates; update.value.stage == stage]
