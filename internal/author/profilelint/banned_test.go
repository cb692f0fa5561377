package profilelint_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/author/profilelint"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
)

var (
	keySpellings = []func(key string) string{
		func(key string) string { return key },
		func(key string) string { return key + " " },
		func(key string) string { return `"` + key + `"` },
		func(key string) string { return "'" + key + "'" },
		func(key string) string { return fmt.Sprintf(`"\x%x%s"`, key[0], key[1:]) },
		func(key string) string { return fmt.Sprintf(`"%s\u%04x"`, key[:len(key)-1], key[len(key)-1]) },
		func(key string) string { return key[:2] + "_" + key[2:] },
		func(key string) string { return "!!str " + key },
		func(key string) string { return "&anchor " + key },
		func(key string) string { return "[" + key + "]" },
		func(key string) string { return "!!binary " + base64.StdEncoding.EncodeToString([]byte(key)) },
	}
	// placements put the key at K and its value at V.
	placements = []string{
		"K: V", "K:\tV", "K: V\nK:", "? K\n: V", "<<: {K: V}", "<<: [{x: 1}, {K: V}]", "<<:\n  K: V", "base: &base\n  K: V\n<<: *base",
		"base: &key K\n*key : V", "{K: V}", "...\nK: V", "--- {K: V}", "# note\u2028K: V", "# note\rK: V", "effort: low\n  K: V",
	}
	values     = []string{"", "x", "{}", "[a]", "null"}
	neighbours = []string{
		"", "# comment", "color: red", "tools: [Read]", "description: Plain", "description: Example: fix #12", "description: |\n  Text",
		"description: Examples:\n<example>\nuser: \"go\"\n</example>", "skills:\n- a", "description: Like:\n<example>\nuser: \"go\"",
	}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func spell(r *rand.Rand, key string) string {
	letters := []byte(key)
	for range r.IntN(3) {
		letters[r.IntN(len(letters))] ^= 'a' - 'A'
	}
	declaration := strings.NewReplacer("K", pick(r, keySpellings)(string(letters)), "V", pick(r, values)).Replace(pick(r, placements))
	entries := []string{"name: helper", pick(r, neighbours), declaration}
	r.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	head := strings.Join(entries, "\n")
	if r.IntN(8) == 0 {
		head = "  " + strings.ReplaceAll(head, "\n", "\n  ")
	}
	return pick(r, []string{"", "\uFEFF"}) + strings.ReplaceAll("---\n"+head+"\n---\nHelp.\n", "\n", pick(r, []string{"\n", "\r\n"}))
}

func isRefused(t *testing.T, content string) bool {
	problems, err := profilelint.Checker{}.Check(t.Context(), profile.Read(content, "", profile.Plugin))
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(problems, profilelint.Problem.IsError)
}

// The check is the lenient one, in which an unknown key is only a warning.
func TestNoSpellingOfABannedKeyGetsThrough(t *testing.T) {
	const draws = 3000
	r := rand.New(rand.NewPCG(5, 915))
	for range draws {
		if content := spell(r, pick(r, []string{"hooks", "mcp", "mcpServers", "permissionMode"})); !isRefused(t, content) {
			t.Errorf("accepted %q", content)
		}
	}
	// The forms are not refused for their oddness alone.
	accepted := 0
	for range draws / 10 {
		if !isRefused(t, spell(r, "author")) {
			accepted++
		}
	}
	if accepted < draws/40 {
		t.Errorf("only %d of %d profiles with a harmless key were accepted", accepted, draws/10)
	}
}

func TestBannedKeysInWholeFiles(t *testing.T) {
	for content, want := range map[string]bool{
		"---\n{name: a, hooks: {}}\n---\n":                              true,
		"---\n{\"name\": \"a\",\n \"mcpServers\": 1}\n---\n":            true,
		"---\nname: a\n--- \nhooks: x\n---\n":                           true,
		"---\nname: a\ndescription: \"x\nhooks: y\"\n---\n":             true,
		"---\n{name: a, tools: [Read]}\n---\n":                          false,
		"---\nname: a\ndescription: Explains hooks: all of them\n---\n": false,
		"---\nname: a\ndescription: |\n  hooks: are explained\n---\n":   false,
		"---\nname: a\n# hooks: none\nmetadata:\n  hooks: 1\n---\n":     false,
		"---\nname: a\n---\nWrite this:\n---\nhooks: x\nmcp: y\n---\n":  false,
	} {
		if isRefused(t, content) != want {
			t.Errorf("%q: want refused to be %v", content, want)
		}
	}
}
