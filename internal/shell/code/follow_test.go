package code_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

var verbs = map[code.Verb]string{
	code.RunLine: "sh", code.Run: "run", code.Read: "read", code.Write: "write", code.Append: "append", code.Extend: "add",
	code.Delete: "delete", code.DeleteTree: "rmtree",
}

// effectsOf writes each effect as verb:words, then =text, @folder if that is not /p, and ? for a doubtful one. The file /p/a holds "one two".
func effectsOf(program code.Program) string {
	var all []string
	program.Cwd, program.Home = "/p", "/h"
	program.Content = func(path string) (string, bool) { return "one two", path == "/p/a" }
	program.Do = func(effect code.Effect) {
		text := verbs[effect.Verb] + ":" + strings.ReplaceAll(strings.Join(effect.Words, ","), code.Untold, "_")
		if effect.Text != nil {
			text += fmt.Sprintf("=%q", *effect.Text)
		}
		if effect.Dir != "/p" {
			text += "@" + effect.Dir
		}
		if effect.Perhaps {
			text += "?"
		}
		all = append(all, text)
	}
	code.Follow(program)
	return strings.Join(all, " ")
}

var inline = map[string]map[string]string{
	code.Python: {
		`open("a"); open("b", encoding="ascii")`:                               `read:a read:b`,
		`open("a", mode="wb")`:                                                 `write:a=""`,
		`open(os.path.expanduser("~/a"), "a")`:                                 `append:~/a=""`,
		`open(c, "w"); open(""); f.open("a", "w")`:                             ``,
		`open("a" + b, "w"); os.remove(f"{d}/x")`:                              `write:a_="" delete:_/x`,
		`from pathlib import Path; Path("a").write_text(x)`:                    `write:a`,
		`from shutil import rmtree as r; r(Path.home() / ".ssh")`:              `rmtree:/h/.ssh`,
		`from os import *; system("a")`:                                        `sh:a`,
		`p = Path("a"); p.open("w")`:                                           `write:a=""`,
		"p = 'a'\nfor p in q: open(p)\np = 'a'\np += 'b'\nopen(p)":             `read:ab`,
		"p = 'a'\nif x:\n  p = 'b'\nopen(p); [open(q) for q in z]":             ``,
		"for f in ['a', 'b']:\n  os.remove(f)":                                 `delete:a delete:b`,
		`open(os.getcwd().replace("p", "q")); os.system("a " 'b')`:             `read:/q sh:a b`,
		`os.rename("a", "b")`:                                                  `run:mv,--,a,b`,
		`os.system("a; b"); os.system("git %s -u" % "stash")`:                  `sh:a; b sh:git stash -u`,
		`subprocess.run(["a", "b", c], cwd="d", input="i")`:                    `run:a,b,_="i"@/p/d`,
		`subprocess.run(["git", c]); subprocess.run(c); os.system(f"{c} x")`:   `sh:git`,
		`subprocess.run("a b".split()); __import__("os").system("c")`:          `run:a,b sh:c`,
		"with open('b', 'a') as f:\n  f.write('x\\n')\n  print('y', file=f)":   `append:b="" add:b="x\n" add:b="y\n"`,
		"with open('b', 'w') as f: json.dump(x, f)":                            `write:b="" add:b`,
		"f = open('b', 'w')\nfor x in y: f.write('x')":                         `write:b="" add:b`,
		"p = Path('a')\ns = p.read_text()\np.write_text(s.replace('o', '0'))":  `read:a write:a="0ne tw0"`,
		"old, new = 'o', 'O'\nPath('b').write_text('oo'.replace(old, new, 1))": `write:b="Oo"`,
		"os.chdir('d'); open('a'); os.chdir(x); open('b')":                     `read:a@/p/d read:b@`,
		"d = tempfile.mkdtemp(); shutil.rmtree(d + '/.git')":                   ``,
		"def f(): os.system('a')":                                              `sh:a`,
		"exec('os.system(\"a\")')":                                             `sh:a`,
		"# os.system('a')\nprint(\"os.system('a')\")\n'''\nopen('a')\n'''":     ``,
	},
	code.R: {
		`unlink("a", recursive = TRUE); p <- "b"; file.remove(p, "c")`: `rmtree:a delete:b delete:c`,
		`system("a b"); system2("git", c("stash", "-u"))`:              `sh:a b run:git,stash,-u`,
	},
	"javascript": {
		`require("child_process").execSync("git stash", {stdio: "inherit"})`:                      `sh:git stash`,
		`const {exec: run, spawn} = require("node:child_process"); run("a"); spawn("b", ["c"])`:   `sh:a run:b,c`,
		"import * as cp from 'child_process'\ncp.exec('a', () => {})":                             `sh:a`,
		"import f, {rm as r} from 'node:fs/promises'\nawait r('a', {recursive: true})\nf.rm('b')": `rmtree:a delete:b`,
		`import("fs").then(m => m.writeFileSync("a", "x"))`:                                       `write:a="x"`,
		"const p = 'a', q = `${p}/b`\nfs\n  .appendFileSync(q, 'x\\n')":                           `append:a/b="x\n"`,
		`fs.writeFileSync("a", fs.readFileSync("a", "utf8").replace("o", "0"))`:                   `read:a write:a="0ne two"`,
		`fs.writeFileSync("a", fs.readFileSync("a", "utf8").replace(/o/g, "0"))`:                  `read:a write:a`,
		`fs.rmSync(path.join(os.homedir(), ".ssh"), {force: true, recursive: true})`:              `rmtree:/h/.ssh`,
		`fs.unlinkSync(process.env.HOME + "/a"); fs.renameSync("a", "b")`:                         `delete:/h/a run:mv,--,a,b`,
		"await Bun.$`git stash`; Bun.spawnSync(['a', 'b']); await Bun.file('a').text()":           `sh:git stash run:a,b read:a`,
		`new Deno.Command("git", {args: ["stash"]}).output(); Deno.writeTextFile("a", "")`:        `run:git,stash write:a=""`,
		`const p = "a"; names.forEach(p => fs.rmSync(p)); for (const p of q) fs.rmSync(p)`:        ``,
		`for (const f of ["a", "b"]) { fs.rmSync(f) }; ["c"].forEach(g => fs.rmSync(g))`:          `delete:a delete:b delete:c`,
		`const run = util.promisify(child_process.execFile); run("a", ["b"], done)`:               `run:a,b`,
		`fs.writeFileSync("a", "YQ==", "base64")`:                                                 `write:a`,
		`if (x) { try { execSync("a") } catch (e) {} }`:                                           `sh:a`,
		"// execSync('a')\n/* execSync('b') */ log(\"execSync('c')\", `execSync('d')`)":           ``,
		`/execSync("a")'/.exec("git stash"); db.exec("b"); x = 1 / 2; execSync("c") / 3`:          `sh:c`,
		"function execSync(c) {}; execSync('a')":                                                  ``,
	},
	"ruby": {
		"system 'git', 'stash'; `a #{1}`; x = `b c`; %x(d)":                            `run:git,stash sh:a sh:b c sh:d`,
		`system("a") or abort; system "b" if x; IO.popen(%w[c d])`:                     `sh:a sh:b run:c,d`,
		`File.write("a", "x", mode: "a"); puts File.read(".env")`:                      `append:a="x" read:.env`,
		`File.open("a", "w") { |f| f.puts "x" }`:                                       `write:a="" add:a="x\n"`,
		"File.open('a', 'a') do |f|\n  f << 'x'\nend":                                  `append:a="" add:a="x"`,
		`FileUtils.rm_rf "#{Dir.home}/.ssh"; FileUtils.rm_r([ENV["HOME"] + "/a"])`:     `rmtree:/h/.ssh rmtree:/h/a`,
		"File.write 'a', <<~END\n  system('x')\nEND\nsystem 'b'":                       `write:a="system('x')\n" sh:b`,
		"# system 'a'\nputs 'system(\"b\")', %q(system 'c'); x =~ /`d`/; y.system 'e'": ``,
	},
	"perl": {
		`system("git stash -u"); system "a", "b" or die; exec qw(c d)`:                      `sh:git stash -u run:a,b run:c,d`,
		"my $x = `a`; print qx{b c}":                                                        `sh:a sh:b c`,
		`open(my $f, ">>", "a") or die $!; print $f "x\n"; close $f`:                        `append:a="" add:a="x\n"`,
		`open F, ">a"; printf F "%d", 1`:                                                    `write:a="" add:a`,
		`open(F, "<.env"); print <F>; open(P, "git stash |"); open G, "b"`:                  `read:.env sh:git stash read:b`,
		`$d = "a"; unlink "$d/b", $d . "/c"; File::Path::rmtree("$ENV{HOME}/x")`:            `delete:a/b delete:a/c rmtree:/h/x`,
		`s/system("a")/unlink "b"/g; print 'system("c")' if m{` + "`d`}; $#x; # system 'e'": ``,
		`print if /'/; tr/'/"/; $h{s} = 1; system "a"`:                                      `sh:a`,
	},
	"awk": {
		`BEGIN { system("git stash") }`:                                               `sh:git stash`,
		`{ print $1, $2 > "a"; printf("%s", $1) >> "d/" $2 }`:                         `write:a append:d/_`,
		`{ print $1 | "sort -o a" } END { "git stash" | getline x }`:                  `sh:sort -o a sh:git stash`,
		`BEGIN { while ((getline line < ".env") > 0) print line }`:                    `read:.env`,
		`{ c = "rm -r " $1; system(c); if (x) print > "b" }`:                          `sh:rm -r _ write:b`,
		`$1 > "a" { print ($2 > "b") } /system("c")/ { print "d > e" } # system("f")`: ``,
	},
	"php": {`system("a")`: ``},
}

func TestInlineCodeSpellsOutEffects(t *testing.T) {
	for language, cases := range inline {
		for source, want := range cases {
			if got := effectsOf(code.Program{Language: language, Source: source}); got != want {
				t.Errorf("%s: %s\n got %s\nwant %s", language, source, got, want)
			}
		}
	}
}

const tool = `
import argparse, shutil, subprocess, sys
from pathlib import Path
ROOT = Path(__file__).resolve().parents[1]

def git(*words, cwd=ROOT):
    subprocess.run(["git", *words], cwd=cwd, check=True)

def never():
    git("stash")

def cmd_wipe(args):
    shutil.rmtree(ROOT / ".git")

class Job:
    def run(self):
        self.step("build")
    def step(self, name: str) -> None:
        subprocess.run(["make", name])
    def unused(self):
        git("gc")

def main():
    args = parser.parse_args()
    if args.command == "release":
        git("push")
    elif args.force:
        git("reset", "--hard")
    else:
        Job().run()

if __name__ == "__main__":
    sys.exit(main())
`

var scripts = []struct{ source, arguments, want string }{
	{tool, "", "run:make,build?"},
	{tool, "release", "run:git,push"},
	{tool, "x --force", "run:git,reset,--hard"},
	{tool, "wipe", "run:make,build? rmtree:/p/.git?"},
	{strings.ReplaceAll(tool, "\n", "\r\n"), "release", "run:git,push"},
	{"import sys\nopen(sys.argv[1], 'w')", "a", `write:a=""`},
	{"what = sys.argv[1]\nmatch what:\n  case 'a':\n    os.system('a')\n  case 'b':\n    os.system('b')", "b", "sh:b"},
	{"if os.path.exists('a'):\n\tshutil.rmtree('a')\nif x:\n\tshutil.rmtree('b')", "", "rmtree:a rmtree:b?"},
	{"try:\n  os.system('a')\nexcept E:\n  os.system('b')\nfinally:\n  os.system('c')", "", "sh:a sh:b? sh:c"},
	{"if len(sys.argv) < 2:\n  sys.exit(1)\nos.system('a')", "x", "sh:a"},
	{"with tempfile.TemporaryDirectory() as d:\n  subprocess.run(['git', 'stash'], cwd=d)\n  shutil.rmtree(d + '/.git')", "", ""},
	{"os.chdir(x)\nshutil.rmtree('.git')\nopen(f'{y}/.env')", "", ""},
	{"def f():\n  f()\n  os.system('a')\nf()", "", "sh:a"},
}

func TestOfAScriptOnlyWhatRunsIsFollowed(t *testing.T) {
	for _, c := range scripts {
		program := code.Program{Language: code.Python, Source: c.source, Script: "/p/tools/x.py", Arguments: strings.Fields(c.arguments)}
		if got := effectsOf(program); got != c.want {
			t.Errorf("%.60q with %q\n got %s\nwant %s", c.source, c.arguments, got, c.want)
		}
	}
}

func FuzzFollow(f *testing.F) {
	for _, cases := range inline {
		for source := range cases {
			f.Add(source)
		}
	}
	for _, c := range scripts {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for language := range inline {
			for _, script := range []string{"", "/p/x"} {
				code.Follow(code.Program{
					Language: language, Source: source, Script: script, Cwd: "/p",
					Content: func(string) (string, bool) { return "x", true },
					Do: func(effect code.Effect) {
						if len(effect.Words) == 0 || effect.Words[0] == "" {
							t.Errorf("%s: an effect has no words: %+v", language, effect)
						}
					},
				})
			}
		}
	})
}

func BenchmarkPythonScript(b *testing.B) {
	source := strings.Repeat("print(os.path.join('a', 'b'))\n", 1000)
	for b.Loop() {
		code.Scan(code.Python, source)
		effectsOf(code.Program{Language: code.Python, Source: source, Script: "/p/x.py"})
	}
}
