package options

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what the installed programs say of their options to the tables")

const (
	gitCommands = `add, am, branch, checkout, cherry-pick, clean, clone, commit, config, config get, config set, config unset, fetch, gc, merge, mv, prune, pull, push,
		rebase, reflog delete, reflog drop, reflog expire, remote, remote add, remote prune, remote set-head, remote set-url, remote update, reset, restore, revert, rm,
		stash, stash apply, stash branch, stash clear, stash create, stash drop, stash pop, stash push, stash save, stash store,
		submodule add, submodule deinit, submodule sync, submodule update, switch, symbolic-ref, tag, update-index, update-ref,
		worktree add, worktree move, worktree prune, worktree remove`
	gnuPrograms = "chgrp chmod chown cp ln mkdir mv rm rmdir sed shred touch truncate"
)

// askedAs are the commands whose options another one parses.
var askedAs = strings.NewReplacer("submodule ", "submodule--helper ")

// helpLine is the start of a line of help, such as "  -F, --[no-]file <file>" or "  -S, --suffix=SUFFIX".
var helpLine = regexp.MustCompile(`(?m)^ {2,6}((?:-[\w-]+(?:\[\w+\]| [\w-]+)?, )*-(?:-\[no-\])?[\w-]+)(\[|=| [<(\[]|)`)

func optionsInHelp(help string) (found []Option) {
	for _, line := range helpLine.FindAllStringSubmatch(help, -1) {
		var o Option
		for name := range strings.SplitSeq(strings.ReplaceAll(line[1], "[no-]", ""), ", ") {
			o.Names = append(o.Names, strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == '[' })[0])
		}
		switch {
		case o.Name() == "-NUM":
			continue
		case line[2] == "[":
			o.Value = Optional
		case line[2] != "":
			o.Value = Required
		}
		found = append(found, o)
	}
	return found
}

// output is what a program prints, whatever its status: git ends its help with 129.
func output(t *testing.T, dir string, words ...string) string {
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir = dir
	command.Env = []string{"LC_ALL=C", "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "PATH=" + os.Getenv("PATH")}
	printed, _ := command.CombinedOutput()
	return string(printed)
}

func optionsOfGit(t *testing.T, dir, command string) []Option {
	if command == "stash" {
		command = "stash push"
	}
	words := strings.Fields("git " + askedAs.Replace(command))
	help := output(t, dir, append(words, "--help-all")...)
	if len(words) > 2 && help == output(t, dir, "git", words[1], "no-such-verb", "--help-all") {
		return nil // This git is older than the sub-command.
	}
	found := optionsInHelp(help)
	// The help does not always show that a value is needed.
	for _, name := range strings.Fields(output(t, dir, append(words, "--git-completion-helper-all")...)) {
		for i, o := range found {
			if o.Name()+"=" == name && o.Value == None {
				found[i].Value = Required
			}
		}
	}
	return found
}

func TestTheTableAgreesWithGit(t *testing.T) {
	dir := t.TempDir()
	if !strings.Contains(output(t, dir, "git", "init"), "Initialized") {
		t.Skip("git is not installed")
	}
	rows := map[string][]Option{}
	for command := range strings.SplitSeq(gitCommands, ",") {
		command = strings.TrimSpace(command)
		rows["git "+command] = optionsOfGit(t, dir, command)
	}
	if len(rows["git push"]) < 20 {
		t.Fatalf("git's help was not understood: %v", rows["git push"])
	}
	compare(t, programs(), "git.txt", "abbreviates negates", rows)
}

func TestTheTableAgreesWithGNU(t *testing.T) {
	rows := map[string][]Option{}
	for name := range strings.FieldsSeq(gnuPrograms) {
		if strings.Contains(output(t, "", name, "--version"), "(GNU ") {
			rows[name] = optionsInHelp(output(t, "", name, "--help"))
		}
	}
	if len(rows) == 0 {
		t.Skip("the GNU tools are not installed")
	}
	compare(t, programs(), "gnu.txt", "abbreviates", rows)
}

// compare lets a newer program have more options than the table, but only a few.
func compare(t *testing.T, root table, file, facts string, rows map[string][]Option) {
	if *update {
		rewrite(t, file, facts, rows)
		return
	}
	var all, lacking []string
	for path, actual := range rows {
		command := lookUp(root, path)
		if command == nil {
			t.Fatalf("%s has no row", path)
		}
		for _, want := range actual {
			all = append(all, want.Name())
			got, known := named(command.options, want.Name())
			if !known {
				lacking = append(lacking, path+" "+want.Name())
				continue
			}
			lacksName := slices.ContainsFunc(want.Names, func(name string) bool { return !slices.Contains(got.Names, name) })
			if lacksName || (got.Value == Required) != (want.Value == Required) {
				t.Errorf("%s: the table has %s, and the program %s", path, written(got), written(want))
			}
		}
	}
	if len(lacking) > len(all)/50 {
		t.Errorf("the table lacks %q; run this test with -update", lacking)
	}
}

func lookUp(root table, path string) *Command {
	names := strings.Fields(path)
	aliases := strings.Split(names[0], ",")
	command := root.find(aliases[len(aliases)-1])
	for _, name := range names[1:] {
		command = command.Sub(name)
	}
	return command
}

func written(o Option) string {
	return strings.Join(o.Names, ",") + map[Value]string{Required: "=", Optional: "?"}[o.Value]
}

// rewrite keeps the options that only other versions of a program have.
func rewrite(t *testing.T, file, facts string, rows map[string][]Option) {
	old, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(old)) {
		columns := strings.Split(line, " |")
		if len(columns) < 3 {
			continue
		}
		path := columns[0]
		rows[path] = slices.Clone(rows[path])
		for text := range strings.FieldsSeq(columns[1]) {
			rows[path] = merged(rows[path], readOption(text))
		}
	}
	var lines []string
	for path, options := range rows {
		var texts []string
		for _, o := range options {
			texts = append(texts, written(o))
		}
		lines = append(lines, strings.Join(slices.Concat([]string{path, "|"}, texts, []string{"|", facts}), " ")+"\n")
	}
	slices.Sort(lines)
	head := "# Taken from the programs themselves by `go test ./internal/shell/options -update`. common.txt explains the format.\n"
	if err := os.WriteFile(file, []byte(head+strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
}

func merged(options []Option, old Option) []Option {
	i := slices.IndexFunc(options, func(o Option) bool { return slices.Contains(o.Names, old.Name()) })
	if i < 0 {
		return append(options, old)
	}
	for _, name := range old.Names {
		if !slices.Contains(options[i].Names, name) {
			options[i].Names = slices.Concat([]string{name}, options[i].Names)
		}
	}
	return options
}
