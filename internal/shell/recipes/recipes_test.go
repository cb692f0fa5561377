package recipes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

type files map[string]string

func (f files) writeTo(t testing.TB, dir string) {
	for name, text := range f {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// planOf words a command's plan: its lines, each with its folder and marks, or "none".
func planOf(dir, command string) string {
	words := strings.Fields(command)
	plan, found := For(words[0])(Call{Program: words[0], Args: words[1:], Cwd: dir, Dir: dir})
	if !found {
		return "none"
	}
	var lines []string
	for _, step := range plan {
		text := strings.TrimSpace(step.Line)
		if rel, _ := paths.Rel(dir, step.Dir); rel != "." {
			text += " [in " + rel + "]"
		}
		marks := []string{" [may fail]", " [optional]", " [beside]", " [env]"}
		for i, isSet := range []bool{step.MayFail, step.Optional, step.Beside, step.AltersEnvironment} {
			if isSet {
				text += marks[i]
			}
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, " | ")
}

// projects gives, for some files, the plan of each command.
var projects = map[string]struct {
	files files
	plans map[string]string
}{
	"make": {files{
		"Makefile": "GIT := git\nREMOTE ?= origin\ninclude *.mk\n.PHONY: all\n# ship: comment\n" +
			"all: test built\n\t@$(GIT) push \\\n$(REMOTE)\ntest: ; -go test\nbuilt:\n\ttouch $@\n" +
			"up-%:\n\tgit push $*\nmaybe:\nifdef CI\n\tgit push\nelse\n\techo $$HOME $(ABSENT)\nendif\n" +
			"define send\ngit tag $(1)\ngit push\nendef\ntag:\n\t$(call send,v1)\nasked:\n\tgit push $(shell cat name)\n",
		"more.mk": "included:\n\t$(MAKE) test\n", "built": "", "other.make": "export A = 1\n.ONESHELL:\nall:\n\tcd x\n\tgit push\n",
	}, map[string]string{
		"make all":           "make test | make built [optional] | git push  origin",
		"make":               "make test",
		"make test":          "go test [may fail]",
		"make built":         "touch built",
		"make test up-a":     "make test | make up-a",
		"make -k up-fork":    "git push fork [may fail]",
		"make -j 4 up-fork":  "git push fork [may fail]",
		"make maybe":         "git push [optional] | echo $HOME ${UNKNOWN} [optional]",
		"make tag":           "git tag v1 | git push",
		"make asked":         "git push $(cat name)",
		"make -f other.make": "cd x\ngit push [env]",
		"make ship":          "none",
	}},
	"package.json": {files{
		"package.json":            `{"workspaces": ["packages/*"], "scripts": {"test": "jest", "preship": "npm test", "ship": "git push", "postversion": "git push --tags"}}`,
		"packages/a/package.json": `{"name": "@x/a", "scripts": {"ship": "echo a"}}`, "packages/b/package.json": `{"scripts": {"ship": "echo b",}} // Bun reads this.`,
	}, map[string]string{
		"npm run ship":                  "npm test | git push",
		"npm run ship -- --force":       "npm test | git push --force",
		"yarn ship --force":             "npm test | git push --force",
		"npm run ship --ignore-scripts": "git push",
		"npm t":                         "jest",
		"npm version patch":             " |  | git push --tags",
		"npm run ship -w packages/b":    "echo b [in packages/b]",
		"yarn workspace @x/a ship":      "echo a [in packages/a]",
		"pnpm -r ship":                  "echo a [in packages/a] | echo b [in packages/b]",
		"run-s test *ship":              "npm run test | npm run preship | npm run ship [beside]",
		"run-p -lc test ship":           "npm run test [may fail] | npm run ship [may fail] [beside]",
		"npm-run-all test -p preship ship -s postversion": "npm run test | npm run preship | npm run ship [beside] | npm run postversion",
		"npm ship":    "none",
		"bun test":    "none",
		"npm install": "none",
	}},
	"just": {files{
		"justfile": "remote := \"origin\"\nalias s := ship\n# first\ntest:\n  -go test\n\n" +
			"ship branch='main': test && (say \"done\")\n  @git push {{remote}} {{ branch }}\nscript:\n  #!/bin/sh\n  cd x\n  git push\nimport 'more.just'\n",
		"more.just": "say +words:\n  echo {{words}} {{os()}}\n",
	}, map[string]string{
		"just":                       "go test [may fail]",
		"just s":                     "just test | git push origin main | just say 'done'",
		"just remote=fork s x":       "just 'remote=fork' test | git push fork x | just 'remote=fork' say 'done'",
		"just test script":           "go test [may fail] | just script",
		"just script":                "#!/bin/sh\ncd x\ngit push",
		"just say a b":               "echo a b ${UNKNOWN}",
		"just --set remote fork say": "echo  ${UNKNOWN}",
		"just --show ship":           "none",
		"just absent":                "none",
	}},
	"task": {files{
		"Taskfile.yml": "version: '3'\nvars: {REMOTE: origin}\nincludes: {docs: {taskfile: ./docs, dir: docs}}\ntasks:\n  default: go build\n" +
			"  test: [go vet, {cmd: go test, ignore_error: true}]\n  cached: {sources: ['*.go'], cmd: go test}\n" +
			"  ship:\n    aliases: [s]\n    deps: [test, cached]\n    cmds:\n      - git push {{.REMOTE}} {{.CLI_ARGS}}\n      - task: docs:up\n",
		"docs/Taskfile.yml": "tasks:\n  up: git push\n",
	}, map[string]string{
		"task":            "go build",
		"task test":       "go vet | go test [may fail]",
		"task cached":     "go test [optional]",
		"task s -- -f":    "task test | task cached [beside] | git push origin -f | task docs:up",
		"task docs:up":    "git push [in docs]",
		"task test ship":  "task test | task ship",
		"task --list":     "none",
		"task docs:other": "none",
	}},
	"mise": {files{
		"mise.toml": "[vars]\nremote = 'origin'\n[tasks]\ntest = 'go test'\ninstall = 'git push'\n" +
			"[tasks.ship]\nalias = 's'\ndepends = ['test', 'lint']\ndir = 'app'\nrun = ['git tag v1', 'git push {{vars.remote}}']\n",
	}, map[string]string{
		"mise test":              "go test",
		"mise run s -- -f":       "mise run test | mise run lint [beside] | git tag v1 [in app] | git push origin -f [in app]",
		"mise run test ::: ship": "mise run test [may fail] | mise run ship [may fail]",
		"mise run install":       "git push",
		"mise run *s*t":          "mise run test",
		"mise install":           "none",
		"mise run absent":        "none",
	}},
}

func TestPlans(t *testing.T) {
	for form, save := range map[string]func(string) string{
		"clean":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		for name, project := range projects {
			t.Run(name+"/"+form, func(t *testing.T) {
				dir := paths.Clean(t.TempDir())
				for file, text := range project.files {
					files{file: save(text)}.writeTo(t, dir)
				}
				for command, want := range project.plans {
					if got := planOf(dir, command); got != want {
						t.Errorf("%s:\n got %q\nwant %q", command, got, want)
					}
				}
			})
		}
	}
}

func TestFilesThatReferToThemselvesEnd(t *testing.T) {
	dir := paths.Clean(t.TempDir())
	files{
		"Makefile":     "include Makefile\nA = $(A)$(A)\nall:\n\tgit push $(A)\n",
		"justfile":     "import 'justfile'\nall:\n  git push\n",
		"Taskfile.yml": "includes:\n  a: {taskfile: ., flatten: true}\n  b: {taskfile: ., flatten: true}\n",
	}.writeTo(t, dir)
	if got := planOf(dir, "task all"); got != "none" {
		t.Errorf("task all: %s", got)
	}
	for _, command := range []string{"make all", "just all"} {
		if got := planOf(dir, command); !strings.HasPrefix(got, "git push") {
			t.Errorf("%s: %.100s", command, got)
		}
	}
}

// No file and no command makes a reader panic, and the same ones always give the same plan.
func FuzzPlans(f *testing.F) {
	for _, project := range projects {
		for command := range project.plans {
			for _, text := range project.files {
				f.Add(text, command)
			}
		}
	}
	dir := paths.Clean(f.TempDir())
	f.Fuzz(func(t *testing.T, text, command string) {
		words := strings.Fields(command)
		if len(words) == 0 || For(words[0]) == nil {
			return
		}
		files{"Makefile": text, "package.json": text, "justfile": text, "Taskfile.yml": text, "mise.toml": text}.writeTo(t, dir)
		if first, second := planOf(dir, command), planOf(dir, command); first != second {
			t.Errorf("%q, and then %q", first, second)
		}
	})
}
