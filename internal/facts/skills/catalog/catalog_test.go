package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

// newHome lays out files, in which <home> stands for the folder. The project is its folder "project".
func newHome(t *testing.T, files map[string]string) (home, root string, variables settings.Variables) {
	home = paths.Real(paths.Clean(t.TempDir()))
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(strings.ReplaceAll(content, "<home>", home)), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return home, home + "/project", settings.Variables{"HOME": home}
}

func manual(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nText.\n", name, description)
}

func wantSkills(t *testing.T, skills []Skill, want ...string) {
	t.Helper()
	var got []string
	for _, skill := range skills {
		got = append(got, skill.Name+"="+skill.Description)
	}
	if !slices.Equal(got, want) {
		t.Errorf("want %q, got %q", want, got)
	}
}

func TestScanFollowsEachHost(t *testing.T) {
	home, root, variables := newHome(t, map[string]string{
		"project/.claude/skills/pdf/SKILL.md":    manual("renamed", "project"),
		".claude/skills/pdf/SKILL.md":            manual("pdf", "user"),
		".claude/skills/bare/SKILL.md":           "First paragraph.\n\nSecond.\n",
		".claude/skills/windows/SKILL.md":        "\uFEFF---\r\ndescription: A: b\r\nwhen_to_use: Always.\r\n---\r\n",
		".claude/skills/hidden/SKILL.md":         "---\ndisable-model-invocation: true\n---\n",
		".claude/skills/notes/README.md":         "No skill.",
		"project/.agents/skills/folder/SKILL.md": manual("shared", "agents"),
		"moved/skills/own/SKILL.md":              manual("own", "codex"),
	})
	variables["CODEX_HOME"] = home + "/moved"
	wantSkills(t, Scan("claude", root, variables), "bare=First paragraph.", "pdf=project", "windows=A: b Always.")
	wantSkills(t, Scan("codex", root, variables), "own=codex", "shared=agents")
	wantSkills(t, Scan("", root, nil), "renamed=project", "shared=agents")
}

func TestScanFindsPlugins(t *testing.T) {
	_, root, variables := newHome(t, map[string]string{
		".claude/plugins/installed_plugins.json": `{"plugins": {"office@m": [{"installPath": "<home>/office"}], "off@m": {"installPath": "<home>/off"},
			"local@m": [{"installPath": "<home>/off", "projectPath": "<home>/other"}, {"installPath": "<home>/local", "projectPath": "<home>/project"}]}}`,
		".claude/settings.json":               `{"enabledPlugins": {"off@m": true}}`,
		"project/.claude/settings.local.json": `{"enabledPlugins": {"off@m": false}}`,
		"office/.claude-plugin/plugin.json":   `{"skills": "./more"}`,
		"office/skills/xlsx/SKILL.md":         manual("xlsx", "a"),
		"office/more/docx/SKILL.md":           manual("docx", "b"),
		"off/skills/x/SKILL.md":               manual("x", "c"),
		"local/skills/y/SKILL.md":             manual("y", "d"),
	})
	wantSkills(t, Scan("claude", root, variables), "local:y=d", "office:docx=b", "office:xlsx=a")
	wantSkills(t, Scan("codex", root, variables))
}

func TestPluginsAreFoundWithoutTheirRegister(t *testing.T) {
	_, root, variables := newHome(t, map[string]string{
		".claude/plugins/cache/market/office/1.0/skills/xlsx/SKILL.md": manual("xlsx", "a"),
		".claude/plugins/marketplaces/market/skills/offer/SKILL.md":    manual("offer", "b"),
	})
	wantSkills(t, Scan("claude", root, variables), "office:xlsx=a")
}

func TestLocateAddsOnlyFolders(t *testing.T) {
	home, root, variables := newHome(t, map[string]string{".dsh/skills/a/SKILL.md": manual("a", "disk"), ".dsh/skills/b/SKILL.md": manual("b", "disk")})
	got := Locate([]Skill{{Name: "a", Description: "host"}, {Name: "b", Dir: "/given"}, {Name: "c"}}, "dsh", root, variables)
	if want := []Skill{{"a", "host", home + "/.dsh/skills/a"}, {"b", "", "/given"}, {"c", "", ""}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestALargeFolderCatchesUpWithEdits(t *testing.T) {
	files := map[string]string{"a/notes.md": ""}
	for i := range largeFolder {
		files[fmt.Sprintf("s%03d/SKILL.md", i)] = "old"
	}
	dir, _, _ := newHome(t, files)
	settled := time.Now().Add(-time.Minute)
	err := os.Chtimes(dir, settled, settled)
	wantSkills(t, ReadFolder(dir)[:1], "s000=old")
	if err := errors.Join(err, os.WriteFile(dir+"/a/SKILL.md", []byte("added"), 0o644), os.WriteFile(dir+"/s000/SKILL.md", []byte("new"), 0o644)); err != nil {
		t.Fatal(err)
	}
	wantSkills(t, ReadFolder(dir)[:1], "a=added")
	for start := time.Now(); ReadFolder(dir)[1].Description != "new"; time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the edit was never seen")
		}
	}
}

func TestRoutingPhrases(t *testing.T) {
	for metadata, want := range map[string]string{"\n  routing: one": "one", "\n  routing: [one, two]": "one. two", " text": "", "\n  routing: {a: b}": ""} {
		if got := parseManual("---\nmetadata:" + metadata + "\n---\n").Routing; got != want {
			t.Errorf("%q: want %q, got %q", metadata, want, got)
		}
	}
}

func TestFileCacheReadsAgainOnlyAfterAChange(t *testing.T) {
	path, made := filepath.Join(t.TempDir(), "a"), 0
	cache := FileCache[string]{Make: FromText(func(content string) string { made++; return content })}
	for i, content := range []string{"one", "two"} {
		modified := time.Now().Add(time.Duration(i-9) * time.Minute)
		if err := errors.Join(os.WriteFile(path, []byte(content), 0o644), os.Chtimes(path, modified, modified)); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if got, _ := cache.Get(path); got != content || made != i+1 {
				t.Errorf("want %q after %d reads, got %q after %d", content, i+1, got, made)
			}
		}
	}
}

func TestResourcesLeaveOutLinksAndOtherFolders(t *testing.T) {
	home, _, _ := newHome(t, map[string]string{"references/a/b.md": "", "references/.git/c": "", "scripts/run.py": "", "other/d.md": ""})
	if errors.Join(os.Symlink(home+"/other", home+"/assets"), os.Symlink(home+"/other/d.md", home+"/references/d.md")) != nil {
		t.Skip("no symbolic links here")
	}
	if got := Resources(home); !slices.Equal(got, []string{"references/a/b.md", "scripts/run.py"}) {
		t.Errorf("got %q", got)
	}
}

func TestAVariableMovesTheUsersSkills(t *testing.T) {
	for _, c := range []struct{ host, variable, folder string }{
		{"claude", "CLAUDE_CONFIG_DIR", "skills"}, {"codex", "CODEX_HOME", "skills"}, {"dsh", "DSH_HOME", "skills"},
		{"gemini", "GEMINI_CLI_HOME", ".gemini/skills"}, {"gemini", "GEMINI_CLI_HOME", ".agents/skills"}, {"opencode", "XDG_CONFIG_HOME", "opencode/skills"},
	} {
		moved := t.TempDir()
		dir := filepath.Join(moved, c.folder, "xlsx")
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("Sheets."), 0o600)); err != nil {
			t.Fatal(err)
		}
		for _, host := range []string{c.host, ""} {
			if found := Scan(host, t.TempDir(), settings.Variables{"HOME": t.TempDir(), c.variable: moved}); len(found) != 1 || found[0].Name != "xlsx" {
				t.Errorf("%s, for the host %q: got %v", c.variable, host, found)
			}
		}
	}
}

func TestScanFindsThePluginsOfOneSession(t *testing.T) {
	home, root, variables := newHome(t, map[string]string{
		"kit/.claude-plugin/plugin.json": `{"name": "named"}`,
		"kit/skills/pdf/SKILL.md":        manual("pdf", "one"),
		"many/bare/skills/csv/SKILL.md":  manual("csv", "two"),
	})
	variables["CLAUDE_CODE_PLUGIN_DIRS"] = "../kit" + string(filepath.ListSeparator) + home + "/many"
	wantSkills(t, Scan("claude", root, variables), "bare:csv=two", "named:pdf=one")
	got := pluginDirs([]string{"claude", "--plugin-dir", "a", "--plugin-dir=b", "--", "--plugin-dir", "c"})
	if !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("the command line names %q", got)
	}
}
