package evaluator

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

func FuzzToTermReadsAsOPADoes(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,false,null,{},[]],"é\n":"<\u00e9\"\\\/>","a":0}`, `"\ud83d\ude00 \uD800"`, "\"\xff\"", `12345678901234567890123`,
		strings.Repeat("[", 400) + strings.Repeat("]", 400),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		if !json.Valid(document) {
			return
		}
		want, _ := ast.ValueFromReader(bytes.NewReader(document))
		if got, err := toTerm(json.RawMessage(document)); err != nil || got.String() != want.String() {
			t.Errorf("got %v (%v), want %v", got, err, want)
		}
	})
}
