package code_test

import (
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

func fuzzScan(f *testing.F, language string) {
	for _, c := range usages {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		code.Scan(language, source)
		comment := "#" + strings.NewReplacer("\n", "\n#", "\r", "\r#").Replace(source)
		if usage := code.Scan(language, comment); len(usage.Imports)+len(usage.Calls) > 0 {
			t.Errorf("a comment uses %v", usage)
		}
	})
}

func FuzzPython(f *testing.F) { fuzzScan(f, code.Python) }

func FuzzR(f *testing.F) { fuzzScan(f, code.R) }
