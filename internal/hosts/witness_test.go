//go:build unix

package hosts_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestTheWitnessKeepsTheUsersSettings(t *testing.T) {
	const codex, table = "project/.codex/config.toml", "[shell_environment_policy.set]"
	for _, c := range []struct{ host, file, content, lack string }{
		{"codex", codex, "model = 'm'\n[features]\napps = false\n", ""},
		{"codex", codex, "[shell_environment_policy]\ninherit = 'all'\n", ""},
		{"codex", codex, table + " # Mine.\r\nA = 'b'\r\n[features]\r\n", ""},
		{"codex", codex, "[shell_environment_policy]\nset = { A = 'b' }\n", "yourself"},
		{"codex", codex, "shell_environment_policy = { inherit = 'all' }\n", "yourself"},
		{"codex", codex, "[shell_environment_policy]\nset.A = 'b'\n", "yourself"},
		{"codex", ".codex/config.toml", table + "\nBASH_ENV = '/mine'\n", "your own file"},
		{"gemini", ".gemini/.env", "GEMINI_API_KEY=made-up\n", ""},
		{"gemini", "project/.gemini/.env", "A=b\n", ""},
		{"gemini", ".gemini/.env", "export BASH_ENV=/mine\n", "a file of your own"},
		{"gemini", "project/.env", "A=b\n", "your shell's profile"},
		{"gemini", ".env", "GEMINI_API_KEY=made-up\n", "your shell's profile"},
	} {
		target, home := newTarget(t)
		file := home + "/" + c.file
		write(t, file, c.content)
		before := contents(home)
		must(adapter(c.host).Install(target))
		lack := adapter(c.host).Inspect(target).NoWitness
		if (lack == nil) != (c.lack == "") || (lack != nil && !strings.Contains(lack.What+lack.Cure, c.lack)) {
			t.Errorf("%+v: the witness lacks %+v", c, lack)
		}
		if isChanged := contents(home)[file] != c.content; isChanged != (c.lack == "") {
			t.Errorf("%+v: the file is now %q", c, contents(home)[file])
		}
		must(adapter(c.host).Uninstall(target))
		if after := contents(home); !maps.Equal(before, after) {
			t.Errorf("%+v leaves %q", c, after)
		}
	}
}

func TestCodexKeepsAVariableThatWasAddedLater(t *testing.T) {
	target, home := newTarget(t)
	file := target.Root + "/.codex/config.toml"
	must(adapter("codex").Install(target))
	write(t, file, contents(home)[file]+"MINE = 'kept'\n")
	must(adapter("codex").Uninstall(target))
	var config struct {
		Policy struct{ Set map[string]string } `toml:"shell_environment_policy"`
	}
	must(toml.DecodeFile(file, &config))
	if !maps.Equal(config.Policy.Set, map[string]string{"MINE": "kept"}) {
		t.Errorf("the file is now %q", contents(home)[file])
	}
}

func TestTheUsersFileKeepsTheWitnessForOtherProjects(t *testing.T) {
	for _, name := range []string{"codex", "gemini"} {
		one, home := newTarget(t)
		one.Variables["SHELL"] = "/bin/zsh"
		other := one
		other.Root = home + "/other"
		must(adapter(name).Install(one))
		must(adapter(name).Install(other))
		must(adapter(name).Uninstall(one))
		if lack := adapter(name).Inspect(other).NoWitness; lack != nil {
			t.Errorf("%s: %+v", name, lack)
		}
		must(adapter(name).Uninstall(other))
		if left := contents(home); len(left) > 0 {
			t.Errorf("%s leaves %q", name, left)
		}
	}
}

func TestTheWitnessCanBeSwitchedOff(t *testing.T) {
	for _, name := range []string{"codex", "gemini"} {
		target, _ := newTarget(t)
		target.Variables["SKILLGATE_WITNESS"] = "0"
		if changed := must(adapter(name).Install(target)); len(changed) != 1 {
			t.Errorf("%s: installing changes %v", name, changed)
		}
	}
}
