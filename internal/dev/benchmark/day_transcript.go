package main

import (
	"fmt"
	"strings"
	"time"
)

// transcripts has the day as Claude Code would have logged it, by session.
type transcripts map[string]*strings.Builder

// note adds a line. content is the message's, and more are further members of the line.
func (d *day) note(role, content, more string) {
	if d.transcripts[d.session] == nil {
		d.transcripts[d.session] = &strings.Builder{}
	}
	lines := d.transcripts[d.session]
	fmt.Fprintf(lines, `{"parentUuid":null,"isSidechain":false,"type":%q,"uuid":"%s-%d","sessionId":%q,"cwd":%q,"timestamp":%q,`,
		role, d.session, lines.Len(), d.session, d.root, time.Now().UTC().Format(time.RFC3339Nano))
	fmt.Fprintf(lines, `"message":{"id":"msg_%d","role":%q,"content":%s}%s}`+"\n", lines.Len(), role, content, more)
}

// noteCall takes the members of a hook's payload that toolFields gives.
func (d *day) noteCall(tool, response string) {
	_, id, _ := strings.Cut(tool, `"tool_use_id":`)
	block := strings.NewReplacer(`"tool_name":`, `"name":`, `"tool_input":`, `"input":`, `"tool_use_id":`, `"id":`).Replace(tool)
	d.note("assistant", `[{"type":"tool_use",`+block+`}]`, "")
	d.note("user", `[{"type":"tool_result","tool_use_id":`+id+`,"content":"ok"}]`, `,"toolUseResult":`+response)
}

// writeTranscripts gives their folder.
func (d *day) writeTranscripts() string {
	const folder = "../transcripts"
	for session, lines := range d.transcripts {
		d.write(folder+"/"+session+".jsonl", lines.String())
	}
	return folder
}
