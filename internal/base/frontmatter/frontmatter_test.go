package frontmatter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/frontmatter"
)

// notYAML makes the reader go key by key.
const notYAML = "when_to_use: For example: always\n"

// inEveryForm reads a head as YAML and key by key, with each kind of line end.
func inEveryForm(head string, check func(*frontmatter.Document)) {
	for _, first := range []string{"", notYAML} {
		content := "---\n" + first + head + "\nmodel: opus\n---\nBody.\n"
		for _, form := range []string{content, "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n"), "\n" + strings.ReplaceAll(content, "\n", "\r")} {
			check(frontmatter.Read(form))
		}
	}
}

var descriptions = map[string]string{
	`Reviews code.`:                                      "Reviews code.",
	`"Reviews \"code\""`:                                 `Reviews "code"`,
	`'It''s fine' # why`:                                 "It's fine",
	`Reviews code. Example: fix PR #12`:                  "Reviews code. Example: fix PR #12",
	`Fixes PR #12 in C#`:                                 "Fixes PR #12 in C#",
	`#1 reviewer`:                                        "#1 reviewer",
	`Use it.\n<example>user: "go"</example>`:             `Use it.\n<example>user: "go"</example>`,
	`"Use for "quick" fixes"`:                            `Use for "quick" fixes`,
	`"fix" or "mend"`:                                    `"fix" or "mend"`,
	`"Finds \d+ in logs"`:                                `Finds \d+ in logs`,
	`[beta] Reviews code`:                                "[beta] Reviews code",
	`[beta]`:                                             "[beta]",
	`**Always** use @me`:                                 "**Always** use @me",
	"用于：审查代码":                                            "用于：审查代码",
	"|\n  One: a\n  hooks: b # c":                        "One: a\nhooks: b # c",
	">-\n  One\n  two":                                   "One two",
	"One\n  two #3":                                      "One two #3",
	"\n  One: a, or: b\n  two":                           "One: a, or: b two",
	"\"One\n  two\"":                                     "One two",
	"One\ntwo https://example.com\n# A comment":          "One\ntwo https://example.com",
	"\n  Use when: asked\n  Not for: chat":               "Use when: asked Not for: chat",
	"\n  - One\n  - two":                                 "- One - two",
	"!Important reviews":                                 "!Important reviews",
	"| # why\n    One\n  two":                            "One two",
	"Example: x\ncontext: fork\nexamples:\n  - user: go": "Example: x",
	"Like:\n<example>\n{\"a\": 1}\n[Writes]: x\nif a {\n  b()\n}\n</example>":      "Like:\n<example>\n{\"a\": 1}\n[Writes]: x\nif a {\n  b()\n}\n</example>",
	"Examples:\n\n<example>\nContext: x\nuser: \"go\"\nNote: y\n- z\n</example>\n": "Examples:\n\n<example>\nContext: x\nuser: \"go\"\nNote: y\n- z\n</example>",
	"Example: x\nuser: \"go\"\nassistant: \"yes\"\nversion: 2":                     "Example: x\nuser: \"go\"\nassistant: \"yes\"",
}

func TestDescriptionsAreReadIntact(t *testing.T) {
	for written, want := range descriptions {
		inEveryForm("description: "+written, func(d *frontmatter.Document) {
			if d.Text("description") != want || d.Text("model") != "opus" || d.Body != "Body.\n" || len(d.Stray) > 0 {
				t.Errorf("%q: got %q in %+v", written, d.Text("description"), d)
			}
		})
	}
}

var toolLists = map[string]string{
	`Read, Grep,, `:                           "Read|Grep",
	`Read, Grep # read-only, no writes`:       "Read|Grep",
	`"Read, Grep"`:                            "Read|Grep",
	`"Read", "Grep"`:                          "Read|Grep",
	`["Read", 'Grep',]`:                       "Read|Grep",
	"[\n  Read,\n  Grep\n]":                   "Read|Grep",
	"Read,\n  Grep":                           "Read|Grep",
	`Read，Grep`:                               "Read|Grep",
	`Read Bash(git log *)`:                    "Read|Bash(git log *)",
	`Read, Agent(scout, fixer)`:               "Read|Agent(scout, fixer)",
	`[Read, Agent(scout, fixer)]`:             "Read|Agent(scout, fixer)",
	`[Read, Bash(cut -f1,2)]`:                 "Read|Bash(cut -f1,2)",
	`"Bash(echo #x)", "Read" # why`:           "Bash(echo #x)|Read",
	"\n  * Read\n  * Grep":                    "Read|Grep",
	`[*, Bash(git add:*)]`:                    "*|Bash(git add:*)",
	"\n  - Read\n  - Bash(git add:*) # why":   "Read|Bash(git add:*)",
	"\n- Read\n# no more\n- \"mcp__wiki__*\"": "Read|mcp__wiki__*",
	"\n\t- Read\n\t- *":                       "Read|*",
	"":                                        "",
}

func TestToolListsAreReadIntact(t *testing.T) {
	for written, want := range toolLists {
		inEveryForm("tools: "+written, func(d *frontmatter.Document) {
			if got := strings.Join(d.Field("tools").Words(), "|"); got != want || d.Text("model") != "opus" || len(d.Stray) > 0 {
				t.Errorf("%q: got %q in %+v", written, got, d)
			}
		})
	}
}

func TestStates(t *testing.T) {
	for content, want := range map[string]frontmatter.State{
		"": frontmatter.Absent, "# Title\n---\na: b\n---\n": frontmatter.Absent, "----\n": frontmatter.Absent,
		"---\na: b\n": frontmatter.Unclosed, "---\na: b\n---x\n": frontmatter.Unclosed,
		"---\n---": frontmatter.Present, "--- \na: b\n---\t\n": frontmatter.Present,
		"---\n" + strings.Repeat("a: b\n", frontmatter.MaxFields+1) + "---\n": frontmatter.TooLarge,
		"---\na: " + strings.Repeat("b", frontmatter.MaxBytes) + "\n---\n":    frontmatter.TooLarge,
	} {
		if got := frontmatter.Read(content).State; got != want {
			t.Errorf("%.40q is %s, want %s", content, got, want)
		}
	}
}

func TestLinesCountFromTheTopOfTheFile(t *testing.T) {
	d := frontmatter.Read("\n---\n# note\nname: a\nno pair\ndescription: b\nruns on\nNote: c\nand on\nname: d\n---\n")
	if d.Field("name").Line != 10 || !slices.Equal(d.Stray, []int{5}) || !slices.Equal(d.Loose, []int{7}) || len(d.Hidden) != 1 || d.Hidden[0].Line != 8 {
		t.Errorf("got %+v", d)
	}
}

func FuzzRead(f *testing.F) {
	for written := range descriptions {
		f.Add("---\ndescription: " + written + "\n---\n")
	}
	for written := range toolLists {
		f.Add("---\ntools: " + written + "\n---\n")
	}
	f.Add("---\n&a {<<: *a, b: [*a]}\n---\n")
	f.Fuzz(func(t *testing.T, content string) {
		d := frontmatter.Read(content)
		lines := 1 + strings.Count(content, "\n") + strings.Count(content, "\r")
		for _, field := range slices.Concat(d.Fields, d.Hidden) {
			if field.Line < 2 || field.Line > lines || slices.Contains(field.Words(), "") {
				t.Errorf("%+v in %d lines", field, lines)
			}
			field.JSON()
		}
	})
}
