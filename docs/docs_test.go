// Package docs_test holds the manual to the product: its commands run, its links lead somewhere, and every rule has an entry.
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
`

func TestEveryCommandRuns(t *testing.T) {
	if _, err := exec.LookPath("git"); (err != nil || runtime.GOOS == "windows") && os.Getenv("CI") == "" {
		t.Skip("needs git and bash")
	}
	checkout, _ := filepath.Abs("..")
	binaries := t.TempDir()
	goEnv, err := exec.Command("sh", "-c", `go build -o "$0" ../cmd/... && go env GOCACHE GOMODCACHE GOFLAGS`, binaries).Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(string(goEnv), "\n")
	for name, page := range pages(t) {
		script := strings.Join(blocks(page, "sh"), "")
		if script == "" {
			continue
		}
		t.Run(strings.ReplaceAll(strings.TrimPrefix(name, "../"), "/", "-"), func(t *testing.T) {
			t.Parallel()
			// A resident engine leaves once its state folder is gone, and may write until then.
			home, _ := os.MkdirTemp("", "docs")
			defer os.RemoveAll(home)
			project := filepath.Join(home, "project")
			if err := os.CopyFS(filepath.Join(project, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			script = mustFail.ReplaceAllString(script, ` && status=0 || status=$$?; [ $$status = $1 ]`)
			command := exec.Command("bash", "-ex", "-c", prelude+"git init -q\n"+script)
			command.Dir = project
			command.Env = []string{
				"HOME=" + home, "PATH=" + binaries + ":" + os.Getenv("PATH"), "CHECKOUT=" + checkout, "GOBIN=" + home + "/bin",
				"GOCACHE=" + values[0], "GOMODCACHE=" + values[1], "GOFLAGS=" + values[2], "GOPROXY=off",
			}
			if output, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v:\n%s", err, output[max(0, len(output)-3000):])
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
