package code_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

var usages = []struct{ language, source, imports, calls string }{
	{code.Python, "import os, a.b as c\nc.f()", "a os", "a.b.f"},
	{code.Python, "from p import (x as y,\n z)\ny(z())", "p", "p.x p.z"},
	{code.Python, "from p import *; f()", "p", "f p.f"},
	{code.Python, "from . import docx\nfrom .fitz import g", "", ""},
	{code.Python, "try: import a\nexcept E: pass", "a", ""},
	{code.Python, "import \\\r\n a", "a", ""},
	{code.Python, "# import a\n'import b'\n\"\"\"\nimport c\nf()\n\"\"\"\nr'\\'import d'", "", ""},
	{code.Python, "def f(): yield from g()\nf()", "", "g"},
	{code.Python, "x[0].to_csv(p)", "", ".to_csv"},
	{code.Python, "f'{g(1)} {{h()}}'", "", "g"},
	{code.Python, "__import__('a.b'); exec('import c')", "a c", "__import__ exec"},
	{code.R, "library(a); require('b'); requireNamespace(\"c\", quietly = TRUE)", "a b c", ""},
	{code.R, "p::f(x); q:::g()", "p q", "p.f q.g"},
	{code.R, "# read.csv(x)\nprint('read.csv(x)'); r\"-(library(a))-\"", "", "print"},
	{code.R, "x |> read.csv (); `odd name`()", "", "odd name read.csv"},
	{"ruby", "import a", "", ""},
}

func TestScanFindsImportsAndCalls(t *testing.T) {
	for _, c := range usages {
		usage := code.Scan(c.language, c.source)
		if imports, calls := strings.Join(usage.Imports, " "), strings.Join(usage.Calls, " "); imports != c.imports || calls != c.calls {
			t.Errorf("%q: got imports %q and calls %q", c.source, imports, calls)
		}
	}
}

func effect(verb code.Verb, words ...string) []code.Effect {
	return []code.Effect{{Verb: verb, Words: words}}
}

var effects = []struct {
	language, source string
	want             []code.Effect
}{
	{code.Python, `open("a")`, effect(code.Read, "a")},
	{code.Python, `open("a", encoding="ascii")`, effect(code.Read, "a")},
	{code.Python, `open("a", mode="wb")`, effect(code.Write, "a")},
	{code.Python, `open(os.path.expanduser("~/a"), "a")`, effect(code.Write, "~/a")},
	{code.Python, `open("a" + b, "w"); open(c, "w"); open(""); f.open("a", "w")`, nil},
	{code.Python, `from pathlib import Path; Path("a").write_text(x)`, effect(code.Write, "a")},
	{code.Python, `from shutil import rmtree as r; r("a")`, effect(code.DeleteTree, "a")},
	{code.Python, `p = Path("a"); p.open("w")`, effect(code.Write, "a")},
	{code.Python, "p = 'a'\nfor p in q: open(p)\np = 'a'\np += 'b'\nopen(p)", nil},
	{code.Python, `os.rename("a", "b")`, effect(code.Run, "mv", "--", "a", "b")},
	{code.Python, `os.system("a; b")`, effect(code.RunLine, "a; b")},
	{code.Python, `subprocess.run(["a", "b", c])`, effect(code.Run, "a", "b")},
	{code.R, `unlink("a", recursive = TRUE)`, effect(code.DeleteTree, "a")},
	{code.R, `system("a b")`, effect(code.RunLine, "a b")},
}

func TestScanFindsEffects(t *testing.T) {
	for _, c := range effects {
		if got := code.Scan(c.language, c.source).Effects; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v", c.source, got)
		}
	}
}

func fuzzScan(f *testing.F, language string) {
	for _, c := range usages {
		f.Add(c.source)
	}
	for _, c := range effects {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		usage := code.Scan(language, source)
		if slices.ContainsFunc(usage.Effects, func(e code.Effect) bool { return len(e.Words) == 0 }) {
			t.Errorf("an effect has no words: %v", usage.Effects)
		}
		comment := "#" + strings.NewReplacer("\n", "\n#", "\r", "\r#").Replace(source)
		if usage := code.Scan(language, comment); len(usage.Imports)+len(usage.Calls)+len(usage.Effects) > 0 {
			t.Errorf("a comment uses %v", usage)
		}
	})
}

func FuzzPython(f *testing.F) { fuzzScan(f, code.Python) }

func FuzzR(f *testing.F) { fuzzScan(f, code.R) }
