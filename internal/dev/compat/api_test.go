package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/skillgate-dev/skillgate"

// publicPackages loads each importable package from the compiler's export data.
func publicPackages(t *testing.T) (packages []*types.Package) {
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Name}}\t{{.Export}}",
		module+"/engine/...", module+"/evidence/...", module+"/schema", module+"/rego").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	load := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if exports[fields[0]] = fields[2]; strings.HasPrefix(fields[0], module) && !strings.Contains(fields[0], "/internal") {
			loaded, err := load.Import(fields[0])
			if err != nil {
				t.Fatal(err)
			}
			packages = append(packages, loaded)
		}
	}
	return packages
}

func typeName(t types.Type) string {
	if signature, is := t.(*types.Signature); is {
		// The names of parameters are no part of the promise.
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var variables []*types.Var
			for variable := range tuple.Variables() {
				variables = append(variables, types.NewParam(token.NoPos, nil, "", variable.Type()))
			}
			return types.NewTuple(variables...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

// describe lists an exported name, with the fields and methods that an alias of an internal type brings along.
func describe(object types.Object) (entries []string) {
	name := object.Pkg().Name() + "." + object.Name()
	if constant, is := object.(*types.Const); is {
		return []string{fmt.Sprintf("%s %s = %s", name, typeName(object.Type()), constant.Val())}
	}
	if _, isType := object.(*types.TypeName); !isType {
		return []string{name + " " + typeName(object.Type())}
	}
	if structure, is := object.Type().Underlying().(*types.Struct); is {
		for field := range structure.Fields() {
			if field.Exported() {
				entries = append(entries, name+"."+field.Name()+" "+typeName(field.Type()))
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			entries = append(entries, name+"."+method.Obj().Name()+" "+typeName(method.Type()))
		}
	}
	return append(entries, name+" type")
}

func TestGoAPI(t *testing.T) {
	var offered []string
	for _, pkg := range publicPackages(t) {
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				offered = append(offered, describe(pkg.Scope().Lookup(name))...)
			}
		}
	}
	keeps(t, "go-api.txt", offered)
}
