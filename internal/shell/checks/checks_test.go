package checks

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func read(line string) *Run {
	var words []Word
	for _, text := range strings.Split(line, " ") {
		words = append(words, Word{Text: text})
	}
	return Read(Command{Words: words})
}

func TestTheTableUsesOnlyWhatItsHeadExplains(t *testing.T) {
	head, _, _ := strings.Cut(toolsText, "\n\n")
	explained := regexp.MustCompile(`\w+`).FindAllString(head, -1)
	var visit func(r *row)
	visit = func(r *row) {
		for trait, value := range r.traits {
			if !slices.Contains(explained, trait) || (trait == "rest" && table().subs[value] == nil) {
				t.Errorf("%s has the trait %s=%s", r.name, trait, value)
			}
		}
		for name, readings := range r.flags {
			for _, reading := range readings {
				if _, err := regexp.Compile(reading.values); err != nil || !slices.Contains(explained, reading.class) {
					t.Errorf("%s %s has the class %q: %v", r.name, name, reading.class, err)
				}
			}
		}
		for _, sub := range r.subs {
			visit(sub)
		}
	}
	visit(table())
}

func TestKindsAndWriters(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./...":               "go test: test",
		"cargo fmt":                   "cargo fmt: format writes",
		"cargo fmt --all -- --check":  "cargo fmt: format",
		"uv run ruff check --fix":     "ruff check: lint writes",
		"npx tsc --noEmit":            "tsc: build lint",
		"pnpm lint:fix":               "script lint:fix: lint writes",
		"bun run format:check":        "script format:check: format writes",
		"make":                        "make: build writes",
		"make ci":                     "make: test build lint writes",
		"make deploy":                 "make: writes",
		"./gradlew testDebugUnitTest": "gradle: test writes",
		"scripts/test.sh":             "./scripts/test.sh: test writes",
		"python3 manage.py test":      "python manage.py: test writes",
		"vendor/bin/phpunit":          "phpunit: test",
		"npx turbo run test":          "turbo: test writes",
		"npm install":                 "npm install: writes",
		"uv run":                      "uv run: writes",
	} {
		run := read(line)
		got := append([]string{run.Tool + ":"}, run.Kinds...)
		if run.Writes {
			got = append(got, "writes")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, line := range []string{"", "env", "env -C", "npm run -- --", "python -m", "cargo + -j", "pnpm  t", "mise x a -- pytest -xk", "node --run", "@script -"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		run, words := read(line), strings.Count(line, " ")+1
		for _, arg := range run.Args {
			if slices.ContainsFunc(arg.At, func(at int) bool { return at >= words }) {
				t.Errorf("%+v lies outside of %q", arg, line)
			}
		}
		if run.Start > run.Own || run.Own >= words {
			t.Errorf("%q starts at %d and %d", line, run.Start, run.Own)
		}
	})
}
