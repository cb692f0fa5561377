package evaluator

import "testing"

// The built-in bundle is compiled without some stages. With them it must have no error, and come out the same.
func TestTheSkippedStagesChangeNothing(t *testing.T) {
	quick, err := BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	checked, err := NewBundle(quick.Source)
	if err != nil {
		t.Fatal(err)
	}
	got, err := quick.program("skillgate/")
	if err != nil {
		t.Fatal(err)
	}
	want, err := checked.program("skillgate/")
	if err != nil {
		t.Fatal(err)
	}
	for name, module := range want.compiler.Modules {
		for i, rule := range module.Rules {
			if other := got.compiler.Modules[name].Rules[i]; other.String() != rule.String() {
				t.Errorf("%v needs a skipped stage. Put its expressions in the order in which they run:\n%v\nand not\n%v", rule.Location, rule, other)
			}
		}
	}
}
