package shell_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// smallProject has the files a, b, d/c and s.sh, and is also the home.
func smallProject(t testing.TB) string {
	root := paths.Real(filepath.ToSlash(t.TempDir()))
	err := os.Mkdir(root+"/d", 0o700)
	for _, name := range []string{"a", "b", "d/c", "s.sh"} {
		err = errors.Join(err, os.WriteFile(root+"/"+name, []byte("touch \"$1\"\n"), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// accessesOf writes each access as op:path, with ** for a recursive one and its filter in brackets.
func accessesOf(analysis *shell.Analysis, root string) string {
	var out []string
	reads := analysis.Reads
	for _, search := range analysis.Searches {
		reads = append(reads, search.Reads(true)...)
	}
	for _, file := range slices.Concat(reads, analysis.Writes) {
		text := string(file.Op) + ":" + strings.Replace(strings.TrimPrefix(file.Path, root+"/"), root, ".", 1)
		if file.Recursive {
			text += "**"
		}
		if len(file.Filter) > 0 {
			text += "[" + strings.Join(file.Filter, " ") + "]"
		}
		out = append(out, text)
	}
	return strings.Join(out, " ")
}

var bashFiles = map[string]string{
	"cat a - b":                             "read:a read:b",
	"head -n 3 d/*":                         "read:d/c",
	"grep -e a b":                           "read:b",
	"grep -r a d":                           "",
	"unknown --in=a @b missing":             "read:a read:b",
	"sort -o x a":                           "read:a write:x",
	"sed -i.bak s/a/b/ a":                   "read:a write:a",
	"sed -i '' -e s/a/b/ a":                 "read:a write:a",
	"perl -pi -e s/a/b/ a":                  "read:a write:a",
	"dd if=a of=x bs=1":                     "read:a write:x",
	"cp a b d":                              "read:a read:b write:d/a write:d/b",
	"cp -t d a":                             "read:a write:d/a",
	"cp -r d/. x/":                          "read:d** write:x**",
	"cp -rT x d":                            "read:x** write:d",
	"rsync -a d/ x/":                        "read:d** write:x**",
	"scp a host:x":                          "read:a",
	"mkdir x && mv a x":                     "mkdir:x move:a** write:x/a",
	"ln -s /x/y":                            "write:y",
	"ln -s ../a d":                          "write:d/a",
	"install -d x y":                        "mkdir:x mkdir:y",
	"tar czf x.tgz a":                       "read:a** write:x.tgz",
	"tar -xf a -C d":                        "read:a write:d**",
	"patch -p1 a b":                         "read:b write:a",
	"tar -xf a":                             "read:a",
	"rm -f -- -r":                           "delete:-r",
	"rm d -R":                               "delete:d**",
	"git -C d rm c":                         "delete:d/c",
	"git rm --cached a":                     "",
	"git checkout main -- a":                "read:a write:a",
	"gzip a":                                "read:a write:a.gz move:a",
	"xz -dk a.xz":                           "read:a.xz write:a",
	"rsync -a --del --exclude /e/ d/ x":     "read:d** delete:x**[-iname e -prune -o] write:x**",
	"git clean -f d":                        "delete:d**[-iname .git -prune -o]",
	"gofmt -w d a":                          "read:a write:d**[-name *.go] write:a",
	"find . -name a | xargs cat":            "read:a",
	"find d | while read f; do rm $f; done": "delete:d**[! -type d]",
	"rm $(echo a b)":                        "delete:a delete:b",
	"chmod +x a":                            "attribute:a",
	"sh s.sh x":                             "read:s.sh write:x",
	"echo a b | xargs rm":                   "delete:a delete:b",
	"find d -name x -delete":                "delete:d**[-name x]",
	"find d -path d/x -exec rm {} +":        "delete:d**[-path ./x ! -type d]",
	"find -delete -maxdepth 1":              "delete:.**[-maxdepth 1]",
	"find d -true -o -ls|xargs rm -r":       "delete:d**[( -true -o -ls )]",
	`python -c "open('x', 'w')"`:            "write:x",
}

var powerShellFiles = map[string]string{
	`Get-Content -Tail 3 .\d\c`:               "read:d/c",
	`Import-Csv -Path a -Delimiter ';'`:       "read:a",
	`Set-Content -Path x y`:                   "write:x",
	`'text' | Out-File x -Encoding utf8`:      "write:x",
	`ls 2> x`:                                 "write:x",
	`New-Item -Type Directory x`:              "mkdir:x",
	`New-Item d -Name x`:                      "write:d/x",
	`Copy-Item a d`:                           "read:a write:d/a",
	`Rename-Item d\c x`:                       "move:d/c** write:d/x",
	`Remove-Item a,b -ErrorAction Stop`:       "delete:a delete:b",
	`Remove-Item -Path a,b -Recurse:$false`:   "delete:a delete:b",
	`Remove-Item d -Rec -Confirm:$false`:      "delete:d**",
	`Remove-Item d\* -Recurse -Exclude c`:     "delete:d**[-iname c -prune -o]",
	`gci d -Filter *.o | ri -Recurse`:         "delete:d**[-maxdepth 1 -iname *.o]",
	`$p = Join-Path $HOME x; ri "$HOME\d"`:    "delete:d",
	`$p = (Join-Path d c); ri $p`:             "delete:d/c",
	`cd d; del c`:                             "delete:d/c",
	"ri `\n 'it''s'":                          "delete:it's",
	`Write-Host 'ri a' <# ri b #> # ri d > x`: "",
}

func TestFilesThatCommandsName(t *testing.T) {
	root := smallProject(t)
	for dialect, table := range map[string]map[string]string{"bash": bashFiles, "powershell": powerShellFiles} {
		for command, want := range table {
			analysis, err := shell.Analyze(shell.Request{Command: command, Dialect: dialect, Cwd: root, Home: root})
			if err != nil {
				t.Fatal(err)
			}
			if got := accessesOf(analysis, root); got != want {
				t.Errorf("%s: got %q, want %q", command, got, want)
			}
		}
	}
}

var wrappersOfTool = []string{
	"sudo -u x -E tool y", "env -i A=1 tool y", "env -S 'tool y'", "timeout -s KILL 5 nice -n 3 tool y", "nohup setsid tool y", "command tool y", "exec tool y",
	"stdbuf -oL tool y", "flock f tool y", "flock f -c 'tool y'", "su x -c 'tool y'", "watch -n 1 tool y", "bash -euo pipefail -c 'tool y'", "eval tool y",
	"sh -c 'tool $1' _ y", "npx -y tool@1 y", "pnpm -F x exec tool y", "uv run --with x tool y", "uvx -p 3 tool y", "conda run -n x tool y", "bundle exec tool y",
	"find . -exec tool y ';'", "xargs -n 1 -I % tool y", "pwsh -NoProfile -Command 'tool y'", "cmd /c tool y", "wsl -d x tool y", "git bisect run tool y",
	"runuser -u x -- tool y", "setarch -R tool y", "unknown sh -c 'tool y'", `python -c "import os; os.system('tool y')"`,
}

func TestWrappersArePeeled(t *testing.T) {
	root := smallProject(t)
	runsTool := func(command string) bool {
		analysis, err := shell.Analyze(shell.Request{Command: command, Cwd: root})
		return err == nil && slices.ContainsFunc(analysis.Calls, func(call *shell.Call) bool { return call.Text == "tool y" })
	}
	for _, command := range wrappersOfTool {
		if !runsTool(command) {
			t.Errorf("%s: the call is not seen", command)
		}
	}
	for _, command := range []string{"command -v tool y", "sudo -l tool y", "echo tool y", "man tool y", "bash -n -c 'tool y'"} {
		if runsTool(command) {
			t.Errorf("%s: a mention is taken for a call", command)
		}
	}
}

func fuzzDialect(f *testing.F, dialect string, seeds map[string]string) {
	for command := range seeds {
		f.Add(command)
	}
	for _, command := range wrappersOfTool {
		f.Add(command)
	}
	root := smallProject(f)
	f.Fuzz(func(t *testing.T, command string) {
		analysis, err := shell.Analyze(shell.Request{Command: command, Dialect: dialect, Cwd: root, Home: root})
		if err != nil {
			if !errors.Is(err, shell.ErrLimit) {
				t.Fatal(err)
			}
			return
		}
		for _, file := range slices.Concat(analysis.Reads, analysis.Writes) {
			if !file.Dynamic && !paths.IsAbs(file.Path) {
				t.Errorf("the known path %q is not absolute", file.Path)
			}
		}
	})
}

func FuzzBashAnalysis(f *testing.F) { fuzzDialect(f, "bash", bashFiles) }

func FuzzPowerShellAnalysis(f *testing.F) { fuzzDialect(f, "powershell", powerShellFiles) }
