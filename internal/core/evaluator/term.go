package evaluator

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/valyala/fastjson"
)

var jsonParsers fastjson.ParserPool

// toTerm goes by way of JSON, so that Rego sees exactly what the ledger keeps.
func toTerm(value any) (*ast.Term, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return parseTerm(encoded)
}

func parseTerm(encoded []byte) (*ast.Term, error) {
	// The quick parser reads damaged text in its own way, and a pooled one would keep a large document's memory.
	const maxQuickBytes = 256 << 10
	if len(encoded) <= maxQuickBytes && utf8.Valid(encoded) && !bytes.Contains(encoded, []byte(`\ud`)) && !bytes.Contains(encoded, []byte(`\uD`)) {
		parser := jsonParsers.Get()
		defer jsonParsers.Put(parser)
		if parsed, err := parser.ParseBytes(encoded); err == nil {
			return termOf(parsed), nil
		}
	}
	converted, err := ast.ValueFromReader(bytes.NewReader(encoded))
	return ast.NewTerm(converted), err
}

func termOf(value *fastjson.Value) *ast.Term {
	switch value.Type() {
	case fastjson.TypeObject:
		members := value.GetObject()
		object := ast.NewObjectWithCapacity(members.Len())
		members.Visit(func(key []byte, member *fastjson.Value) { object.Insert(ast.InternedTerm(string(key)), termOf(member)) })
		return ast.NewTerm(object)
	case fastjson.TypeArray:
		terms := make([]*ast.Term, len(value.GetArray()))
		for i, item := range value.GetArray() {
			terms[i] = termOf(item)
		}
		return ast.ArrayTerm(terms...)
	case fastjson.TypeString:
		return ast.StringTerm(string(value.GetStringBytes()))
	case fastjson.TypeNumber:
		return ast.NumberTerm(json.Number(value.MarshalTo(nil)))
	case fastjson.TypeNull:
		return ast.NullTerm()
	}
	return ast.InternedTerm(value.GetBool())
}
