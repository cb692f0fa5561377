package engine_test

import (
	"bytes"
	"flag"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the comments of the aliases in types.go")

// alias matches a declaration with its comment.
var alias = regexp.MustCompile(`(?m)^(?://.*\n)*type (\w+) = event\.(\w+)$`)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// go doc shows nothing of what an alias stands for. So each one's comment is made from the type's one definition.
func TestEachAliasShowsItsDefinition(t *testing.T) {
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range []string{"event.go", "decision.go"} {
		file, err := parser.ParseFile(positions, "../internal/model/event/"+name, nil, parser.ParseComments)
		check(t, err)
		files = append(files, file)
	}
	defined, err := doc.NewFromFiles(positions, files, "event")
	check(t, err)
	comments := map[string]string{}
	for _, definition := range defined.Types {
		comments[definition.Name] = commentFor(t, positions, definition)
	}
	source, err := os.ReadFile("types.go")
	check(t, err)
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	want, err := format.Source(alias.ReplaceAllFunc(source, func(declaration []byte) []byte {
		names := alias.FindSubmatch(declaration)
		return []byte(comments[string(names[2])] + "type " + string(names[1]) + " = event." + string(names[2]))
	}))
	check(t, err)
	if *update {
		check(t, os.WriteFile("types.go", want, 0o644))
	} else if !bytes.Equal(source, want) {
		t.Error("types.go is out of date: run go test ./engine -run Alias -update")
	}
}

// publicNames gives the type Name, which is no field's name here, the name that it has in this package.
var publicNames = strings.NewReplacer("// Name says which", "// EventName says which", "type Name ", "type EventName ", " Name = ", " EventName = ", "Event   Name ", "Event EventName ")

func commentFor(t *testing.T, positions *token.FileSet, definition *doc.Type) string {
	var code bytes.Buffer
	show := func(comment string, node any) {
		for line := range strings.Lines(comment) {
			code.WriteString("// " + line)
		}
		check(t, printer.Fprint(&code, positions, node))
		code.WriteString("\n\n")
	}
	show("", definition.Decl)
	for _, constants := range definition.Consts {
		show(constants.Doc, constants.Decl)
	}
	for _, method := range definition.Methods {
		show(method.Doc, method.Decl)
	}
	formatted, err := format.Source(code.Bytes())
	check(t, err)
	formatted, err = format.Source([]byte(publicNames.Replace(string(formatted))))
	check(t, err)
	var comment strings.Builder
	for line := range strings.Lines(definition.Doc + "\n") {
		comment.WriteString("// " + line)
	}
	for line := range strings.Lines(strings.TrimSpace(string(formatted)) + "\n") {
		comment.WriteString("//\t" + line)
	}
	return publicNames.Replace(comment.String())
}
