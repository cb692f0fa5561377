package shell_test

import (
	"os"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

const (
	unknownContent = "(unknown)"
	changeOne      = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n-one\n+1\n two\n"
)

// contentsOfF gives what each line leaves in the file f, which holds "one\ntwo\n".
var contentsOfF = map[string]string{
	"sed -i s/one/1/ f":                                          "1\ntwo\n",
	"sed -i '' -e 's/o/0/g' -e 2d f":                             "0ne\n",
	"sed -Ei.bak 's/(o)+/<\\1>/' f":                              "<o>ne\ntw<o>\n",
	"sed -i s/one/1/ f && sed -i s/1/2/ f":                       "2\ntwo\n",
	"sed -ni s/one/1/ f":                                         unknownContent,
	`sed -i "s/one/$X/" f`:                                       unknownContent,
	"sed -i y/a/b/ f; sed -i s/one/1/ f":                         unknownContent,
	"perl -pi -e 's/one/1/' f":                                   "1\ntwo\n",
	`perl -0777 -i.bak -pe 's/e\nt/-/' f`:                        "on-wo\n",
	"perl -ni -e 's/one/1/' f":                                   unknownContent,
	"perl -lpi -e 's/one/1/' f":                                  unknownContent,
	"git apply <<E\n" + changeOne + "E":                          "1\ntwo\n",
	"cat > p <<E\n" + changeOne + "E\npatch -p1 < p":             "1\ntwo\n",
	"printf '%s' '" + changeOne + "' | patch f":                  "1\ntwo\n",
	"git apply -R <<E\n" + changeOne + "E":                       unknownContent,
	"echo x >> f":                                                "one\ntwo\nx\n",
	"rm f; echo x >> f":                                          "x\n",
	"date > f; echo x >> f":                                      unknownContent,
	"echo x > f; date >> f":                                      unknownContent,
	"echo x > f; prettier -w f":                                  unknownContent,
	"echo x > f; git restore .":                                  unknownContent,
	"echo x > f; curl -o f example.com":                          unknownContent,
	"echo x > f; date 2> f":                                      unknownContent,
	"echo x > f; rm f":                                           unknownContent,
	"echo x > f; chmod +x f; npm test":                           "x\n",
	"echo x > g; mv g f":                                         "x\n",
	"echo x > g; vim g; cp g f":                                  unknownContent,
	"vim f; echo x > f":                                          "x\n",
	`node -e 'fs.appendFileSync("f", "x")'`:                      "one\ntwo\nx",
	`echo x > f; node -e 'fs.writeFileSync("f", y())'`:           unknownContent,
	`python -c 'f = open("f", "w"); f.write("a"); f.write("b")'`: "ab",
	`python -c 'json.dump(x, open("f", "w"))'`:                   unknownContent,
	`python -c 's = open("f").read(); open("f", "w").write(s.replace("t", ""))'`: "one\nwo\n",
	`awk '{ print > "f" }' a`: unknownContent,
}

func TestWhatALineLeavesInAFile(t *testing.T) {
	root := smallProject(t)
	for name, content := range map[string]string{"f": "one\ntwo\n", "package.json": "{\n  \"a\": 1,\n  \"b\": 2\n}\n"} {
		if err := os.WriteFile(root+"/"+name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	check := func(command, file, want string) {
		analysis, err := shell.Analyze(shell.Request{Command: command, Cwd: root})
		if err != nil {
			t.Fatal(err)
		}
		got, isKnown := analysis.Contents[root+"/"+file]
		if !isKnown {
			got = unknownContent
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	for command, want := range contentsOfF {
		check(command, "f", want)
	}
	check("cd d && npm pkg set a=x && npm pkg delete b", "package.json", "{\n  \"a\": \"x\"\n}\n")
}

const (
	renaming = "diff --git a/a b/x\nsimilarity index 100%\nrename from a\nrename to x\n"
	creating = "--- /dev/null\n+++ b/d/x\n@@ -0,0 +1 @@\n+x\n"
)

var spelledFiles = map[string]string{
	"git apply <<E\n" + renaming + "E":                                                "move:a write:x",
	"git apply -R <<E\n" + renaming + "E":                                             "move:x write:a",
	"git apply --check <<E\n" + creating + "E":                                        "",
	"git apply --stat --apply - <<E\n" + creating + "E":                               "write:d/x",
	"git apply -R <<E\n" + creating + "E":                                             "delete:d/x",
	"git apply -p2 --directory=e <<E\n" + creating + "E":                              "write:e/x",
	"git apply --exclude='d/*' <<E\n" + creating + "E":                                "",
	"git -C d apply <<E\n" + creating + "E":                                           "write:d/d/x",
	"git apply <<E\n--- a/a\n+++ b/a\n@@ -1,9 +1 @@\n+x\nE":                           "write:a",
	"git apply -p0 <<E\ndiff --git d/c d/c\n--- d/c\n+++ d/c\n@@ -1 +1 @@\n-x\n+y\nE": "write:d/c",
	"patch <<E\n" + creating + "E":                                                    "write:x",
	"patch -p0 -d d <<E\n" + creating + "E":                                           "write:d/b/d/x",
	"patch --dry-run -p1 <<E\n" + creating + "E":                                      "",
	"patch -p1 -o y <<E\n" + changeOne + "E":                                          "read:f write:y",
	"patch -p1 <<E\n*** a/a\n--- b/a\n***************\nE":                             "write:a",
	"npm pkg set a=b":                                        "write:package.json",
	"npm --prefix d pkg delete a":                            "write:d/package.json",
	"npm pkg get a; npm install x; go mod edit -json":        "",
	"go mod edit -replace=x=y":                               "write:go.mod",
	"dd if=/dev/zero of=/dev/sdc 2>/dev/null >/dev/tty":      "write:/dev/sdc",
	"mkfs.ext4 -L x /dev/vg/lv":                              "write:/dev/vg/lv",
	"grep -r x --include=c .":                                "read:d/c",
	"grep -r x --include=c --exclude-dir=d":                  "",
	"grep x --include='*.sh' *":                              "read:s.sh",
	"grep -rl x --include=c . a; rg -c x a; git grep -q x a": "",
	"rg x -g '{a,c}' -g '!a'":                                "read:d/c",
	"rg x -g '*' -g '**/*.*'":                                "",
	"git grep x -- '*c'":                                     "read:d/c",
	"find . -name c -exec grep x {} +":                       "read:d/c",
	"find . ! -name a | xargs grep x":                        "",
	"git log --oneline -- a; git diff --stat a":              "",
	"git log -p a; git log -L1,2:b; git show --stat @:s.sh":  "read:a read:b read:s.sh",
	`node -p -e 'fs.rmSync("a")'; node -pe 'fs.rmSync("b")'`: "delete:a delete:b",
	`echo 'fs.rmSync("a")' | node`:                           "delete:a",
	`echo 'fs.rmSync("a")' > x.js; node x.js`:                "read:x.js write:x.js delete:a",
	`echo 'fs.rmSync("a")' | bun x.js`:                       "",
	`echo 'BEGIN { system("rm a") }' | awk -f b`:             "read:b",
}

func TestFilesThatALineSpellsOut(t *testing.T) {
	root := smallProject(t)
	for command, want := range spelledFiles {
		analysis, err := shell.Analyze(shell.Request{Command: command, Cwd: root})
		if err != nil {
			t.Fatal(err)
		}
		if got := accessesOf(analysis, root); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
