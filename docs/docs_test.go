// Package docs_test holds the manual to the product: its commands run and print what it shows, its links lead somewhere, and every rule has an entry.
package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// pages gives the text of the READMEs and of each page of the manual, by path.
func pages(t *testing.T) map[string]string {
	names, _ := filepath.Glob("*.md")
	examples, _ := filepath.Glob("../examples/*/README.md")
	found := map[string]string{}
	for _, name := range slices.Concat(names, examples, []string{"../README.md", "../examples/README.md"}) {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		found[name] = string(content)
	}
	return found
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

var mustFail = regexp.MustCompile(`(?m)[ \t]+# exits (\d+)$`)

// The README's go commands run in the checkout, and its test command is the one that is running now.
const prelude = `go() { [ "$1" = test ] || (cd "$CHECKOUT" && command go "$@"); }
trap 'echo "failed: $BASH_COMMAND"' ERR
git init -q -b main
`

// step is an sh block. If an output block is the next block of the page, that is what it prints, on both streams.
type step struct {
	commands, shown string
	isShown         bool
}

func steps(page string) (found []step) {
	previous := ""
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		switch language := block[1]; {
		case language == "sh":
			found = append(found, step{commands: block[2]})
		case language == "output" && previous == "sh":
			last := &found[len(found)-1]
			last.shown, last.isShown = block[2], true
		case language == "output":
			// It has no commands, so it fails.
			found = append(found, step{shown: block[2], isShown: true})
		}
		previous = block[1]
	}
	return found
}

// fits lets … stand for any text, and any white space for any other, so that a page may wrap a long line.
func fits(shown, printed string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	pattern := regexp.MustCompile(` ?… ?`).ReplaceAllString(regexp.QuoteMeta(squeeze(shown)), ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(squeeze(printed))
}

func TestShownOutputMustFit(t *testing.T) {
	for shown, want := range map[string]bool{
		"deny 12 ms\nrule.a": true, "deny … ms\n…": true, "…\ndeny 12\nms rule.a\n…": true,
		"deny 12 ms": false, "allow …": false, "deny .. ms rule.a": false, "": false,
	} {
		if fits(shown, "deny  12 ms\nrule.a\n") != want {
			t.Errorf("%q: want %t", shown, want)
		}
	}
}

const stepMark = "=== next block ==="

func TestEveryCommandRuns(t *testing.T) {
	if _, err := exec.LookPath("git"); (err != nil || runtime.GOOS == "windows") && os.Getenv("CI") == "" {
		t.Skip("needs git and bash")
	}
	checkout, _ := filepath.Abs("..")
	binaries := t.TempDir()
	goEnv, err := exec.Command("sh", "-c", `go build -ldflags='-s -w' -o "$0" ../cmd/... && go env GOCACHE GOMODCACHE GOFLAGS`, binaries).Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(string(goEnv), "\n")
	for name, page := range pages(t) {
		steps := steps(page)
		if len(steps) == 0 {
			continue
		}
		t.Run(strings.ReplaceAll(strings.TrimPrefix(name, "../"), "/", "-"), func(t *testing.T) {
			if _, err := exec.LookPath("curl"); err != nil && strings.Contains(page, "\ncurl ") && os.Getenv("CI") == "" {
				t.Skip("needs curl")
			}
			if os.Getenv("CI") == "" && !slices.Contains([]string{"README.md", "tutorial.md", "rules.md", "checks.md"}, filepath.Base(name)) {
				t.Skip("CI=true runs the commands of every page")
			}
			t.Parallel()
			// A resident engine leaves once its state folder is gone, and may write until then.
			home, _ := os.MkdirTemp("", "docs")
			defer os.RemoveAll(home)
			home, _ = filepath.EvalSymlinks(home)
			project := filepath.Join(home, "project")
			if err := os.CopyFS(filepath.Join(project, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			script := prelude
			for _, step := range steps {
				script += "echo " + stepMark + "\n" + mustFail.ReplaceAllString(step.commands, ` && status=0 || status=$$?; [ $$status = $1 ]`)
			}
			command := exec.Command("bash", "-e", "-c", script)
			command.Dir = project
			command.Env = []string{
				"HOME=" + home, "PATH=" + binaries + ":" + os.Getenv("PATH"), "CHECKOUT=" + checkout, "GOBIN=" + home + "/bin",
				"GOCACHE=" + values[0], "GOMODCACHE=" + values[1], "GOFLAGS=-ldflags=-s " + values[2], "GOPROXY=off", "TZ=UTC",
				"GIT_AUTHOR_NAME=user", "GIT_AUTHOR_EMAIL=user@example.com", "GIT_COMMITTER_NAME=user", "GIT_COMMITTER_EMAIL=user@example.com",
			}
			output, err := command.CombinedOutput()
			printed := strings.Split(strings.ReplaceAll(string(output), home, "/home/user"), stepMark+"\n")[1:]
			for i, text := range printed {
				switch step := steps[i]; {
				case err != nil && i == len(printed)-1:
					t.Errorf("%s%v:\n%s", step.commands, err, text[max(0, len(text)-3000):])
				case step.isShown && !fits(step.shown, text):
					t.Errorf("%sprints:\n%sbut the page shows:\n%s", step.commands, text, step.shown)
				}
			}
			if len(printed) != len(steps) {
				t.Errorf("%d of %d blocks ran: %v", len(printed), len(steps), err)
			}
		})
	}
}

func TestEveryPolicyLoads(t *testing.T) {
	for name, page := range pages(t) {
		for _, block := range blocks(page, "json") {
			if regexp.MustCompile(`^\{\s*("\$schema".*\s*)?"version": [12]`).MatchString(block) {
				if _, problems := policy.Parse([]byte(block), name, "/home/user"); len(problems) > 0 {
					t.Errorf("%+v", problems)
				}
			}
		}
	}
}

func anchors(page string) (found []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		found = append(found, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for name, page := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#\s]*)#?([^):\s]*)\)`).FindAllStringSubmatch(page, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			content, _ := os.ReadFile(target)
			if _, err := os.Stat(target); err != nil || (link[2] != "" && !slices.Contains(anchors(string(content)), link[2])) {
				t.Errorf("%s: %s leads nowhere", name, link[0])
			}
		}
	}
}

func TestEveryRuleHasOneEntry(t *testing.T) {
	entries := map[string]int{}
	for _, page := range pages(t) {
		for _, heading := range regexp.MustCompile("(?m)^### `?([a-z]+\\.[a-z]+)`?$").FindAllStringSubmatch(page, -1) {
			entries[heading[1]]++
		}
	}
	// A test of internal/dev/compat keeps this list equal to what the bundle gives.
	ids, err := os.ReadFile("../testdata/compat/rules.txt")
	if err != nil {
		t.Fatal(err)
	}
	for id := range strings.FieldsSeq(string(ids)) {
		if entries[id] != 1 {
			t.Errorf("%s has %d entries", id, entries[id])
		}
	}
}
