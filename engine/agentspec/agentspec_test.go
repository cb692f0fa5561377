package agentspec_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/engine/agentspec"
)

func ExampleParsePlugin() {
	_, err := agentspec.ParsePlugin("---\nname: helper\nhooks:\n---\nHelp.\n")
	fmt.Println(err)
	// Output: line 3: a plugin profile may not declare "hooks"
}

func TestParseFillsEveryField(t *testing.T) {
	want := agentspec.AgentSpec{
		Name: "doc-reviewer", Description: "Reviews: docs", Prompt: "Review.\n\n---\nWell.", Tools: []string{"Read", "Grep"}, DisallowedTools: []string{"Write"},
		Skills: []string{"style", "PDF Pro"}, Model: "opus", PermissionMode: "readonly", MemoryScope: "project", Effort: "high",
		OutputSchema: `{"type": "object"}`, MaxTurns: 5, Background: true, WorktreeIsolation: true,
	}
	const common = "---\n# A comment\nname: doc-reviewer\n\ndescription: Reviews: docs\ntools: Read, , Grep\ndisallowedTools: Write\nskills: style, PDF Pro\n" +
		"model: opus\npermissionMode: readonly\neffort: high\noutputSchema: {\"type\": \"object\"}\nmaxTurns: 5\nbackground: true\n"
	for _, keys := range []string{
		"memoryScope: project\nworktreeIsolation: true\nmcp: wiki\n",
		"memory: project\nisolation: worktree\ncolor: red\ninitialPrompt: Go\nhooks:\n  Stop: []\nmcpServers: [wiki]\n",
	} {
		content := strings.ReplaceAll(common+keys+"---\n\nReview.\n\n---\nWell.\n", "\n", "\r\n")
		if got, err := agentspec.Parse(content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestParseNamesLineAndField(t *testing.T) {
	head := func(lines string) string { return "---\n" + lines + "\n---\n" }
	for content, want := range map[string]string{
		"Hello":                                      "line 1: no front matter",
		"---\nname: a\n":                             "line 1: unclosed front matter",
		head("description: d"):                       `line 1: "name" is required`,
		head("name: Doc_Reviewer"):                   `line 2: "name" is "Doc_Reviewer"`,
		head("name: a--b"):                           `line 2: "name" is "a--b"`,
		head("name: a\nno pair"):                     "line 3: the line is not `key: value`",
		head("name: a\ndescription: d\nno pair"):     "line 4: the line is not `key: value`",
		head("name: a\nzeta: 1\nalpha: 2"):           `line 3: unknown key "zeta"; line 4: unknown key "alpha"`,
		head("name: a\nTools: Read"):                 `line 3: unknown key "Tools", which hosts ignore; write "tools"`,
		head("name: a\nmaxTurns: -1"):                `line 3: "maxTurns" must be a whole number`,
		head("name: a\nmaxTurns: 1.5"):               `line 3: "maxTurns" must be a whole number`,
		head("name: a\nbackground: yes"):             `line 3: "background" must be true or false`,
		head("name: a\ntools: Read\ntools: Bash"):    `line 4: duplicate key "tools" repeats line 3`,
		head("name: a\ntools: Bash(echo #x)"):        `line 3: "tools" has "Bash(echo", whose parentheses do not pair up`,
		head("name: a\ncolor: \"x\ntools: Bash\n\""): `line 4: some readers take "tools" for a key`,
	} {
		if _, err := agentspec.Parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestLoadDir(t *testing.T) {
	const first, hooked = "---\nname: first\n---\n", "---\nname: second\nhooks:\n---\n"
	dir := folder(t, map[string]string{"agent-a.md": first, "b.md": hooked, "README.md": "# Agents\n", "notes.txt": "x"})
	if specs, err := agentspec.LoadDir(dir, nil); err != nil || len(specs) != 2 || specs["second"].Name != "second" {
		t.Errorf("got %v, %v", specs, err)
	}
	for want, dir := range map[string]string{
		`b.md: line 3: a plugin profile may not declare "hooks"`: dir,
		`b.md: duplicate name "first"`:                           folder(t, map[string]string{"a.md": first, "b.md": first}),
		"notes.md: line 1: no front matter":                      folder(t, map[string]string{"a.md": first, "notes.md": "x"}),
	} {
		if specs, err := agentspec.LoadDir(dir, agentspec.ParsePlugin); specs != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v; want %s", specs, err, want)
		}
	}
	if _, err := agentspec.LoadDir(filepath.Join(dir, "none"), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gives %v", err)
	}
}
