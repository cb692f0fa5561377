# METADATA
# description: Says what to do in the words of the agent's host.
package skillgate.lib.host

_phrase(name) := data.skillgate.lib.host.phrases[input.host][name] if {
	input.host
} else := data.skillgate.lib.host.phrases.any[name]

# METADATA
# description: How to load a skill, given its catalog entry. The text starts with a capital and has no full stop.
load_skill(skill) := strings.replace_n({"{name}": skill.name, "{file}": file}, _phrase("loadSkillFrom")) if {
	skill.dir != ""
	file := sprintf("'%s/SKILL.md'", [replace(skill.dir, "'", `'\''`)])
} else := replace(_phrase("loadSkill"), "{name}", skill.name)

# METADATA
# description: How to read a whole file.
read_file(path) := replace(_phrase("readFile"), "{path}", path)
