# METADATA
# description: Says what to do in the words of the agent's host.
package skillgate.lib.host

_phrase(name) := data.skillgate.lib.places.hosts[input.host].phrases[name] if {
	input.host
} else := data.skillgate.lib.host.phrases[name]

# METADATA
# description: How to load a skill, given its catalog entry. The text starts with a capital and has no full stop.
load_skill(skill) := strings.replace_n({"{name}": skill.name, "{file}": file}, _phrase("loadSkillFrom")) if {
	skill.dir != ""
	file := sprintf("'%s/SKILL.md'", [replace(skill.dir, "'", `'\''`)])
} else := replace(_phrase("loadSkill"), "{name}", skill.name)

# METADATA
# description: How to read a whole file.
read_file(path) := replace(_phrase("readFile"), "{path}", path)

# METADATA
# description: How to write a file so that its content can be judged.
write_file := _phrase("writeFile")

# METADATA
# description: How to run a command, unchanged, in another folder. Only some hosts keep a shell's cd.
run_in(dir) := replace(_phrase("runIn"), "{dir}", dir)

# METADATA
# description: A form of a check that counts when piped. In a host's sandbox, `skillgate run` cannot write to the store.
piped(check) := replace(_phrase("pipeCheck"), "{check}", check)
