package policy

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

// protection is an entry of "protect": text that no other command may mention, or a program that no other may run.
type protection struct {
	Runs    string `json:"runs"`
	mention string
}

func (p *protection) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &p.mention)
	}
	type object protection
	return json.Unmarshal(data, (*object)(p))
}

// Program is a protected program or script.
type Program struct {
	// Source is the entry's text.
	Source string `json:"source"`
	// Name has no folder. Operands are the sub-commands that must follow it.
	Name     string   `json:"name"`
	Operands []string `json:"operands"`
}

// Sample is the first few commands of the actions that hold a protected text.
type Sample struct {
	Commands []string `json:"commands"`
	Total    int      `json:"total"`
}

func (p *Policy) normaliseProtect(entries []protection) {
	var quoted []string
	p.Index.Examples = map[string]Sample{}
	for _, entry := range entries {
		text := entry.mention
		if entry.Runs == "" {
			quoted = append(quoted, regexp.QuoteMeta(text))
			longest := slices.MaxFunc(strings.Split(strings.NewReplacer("/", " ", `\`, " ").Replace(text), " "), func(a, b string) int { return len(a) - len(b) })
			p.Index.ProtectWords = append(p.Index.ProtectWords, longest)
			p.Index.Examples[text] = p.Register.examples(text)
		} else {
			text = entry.Runs
			program := newProgram(text)
			p.Index.ProtectRuns = append(p.Index.ProtectRuns, program)
			p.Index.Examples[text] = p.Register.examples(program.Name)
			p.Index.Follows = true
		}
		p.Protect = append(p.Protect, text)
	}
	p.Index.Protect = strings.Join(quoted, "|")
}

// newProgram takes a text that ends like a file's name for one name, whatever spaces it has.
func newProgram(text string) Program {
	words := strings.Fields(text)
	if path.Ext(text) != "" && !strings.ContainsAny(words[0], ".") && !shell.IsInterpreter(words[0]) {
		words = []string{text}
	}
	if len(words) > 1 && shell.IsInterpreter(words[0]) && !strings.HasPrefix(words[1], "-") {
		words = words[1:]
	}
	return Program{text, shell.ProgramName(words[0]), words[1:]}
}

func (g *Register) examples(text string) Sample {
	const shown = 5
	examples := Sample{Commands: []string{}}
	for _, action := range g.All {
		if !strings.Contains(action.Command, text) {
			continue
		}
		examples.Total++
		if examples.Total <= shown {
			examples.Commands = append(examples.Commands, action.Command)
		}
	}
	return examples
}
