package jsonedit

import (
	"reflect"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestSetAddsAndRemoveUndoes(t *testing.T) {
	for _, c := range []struct {
		before, pointer string
		value           any
		after, added    string
	}{
		{"{}", "/a", 1, "{\n  \"a\": 1\n}", "/a"},
		{`{"a": 1}`, "/b~1c", "<&>", `{"a": 1, "b/c": "<&>"}`, "/b~1c"},
		{"{\r\n\t\"a\": 1\r\n}\r\n", "/b/-", 2, "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}\r\n", "/b"},
		{"{\n  \"a\": 1 // one\n}", "/b", 2, "{\n  \"a\": 1, // one\n  \"b\": 2\n}", "/b"},
		{"[\r\n  1, // one\r\n]", "/-", 2, "[\r\n  1, // one\r\n  2,\r\n]", "/1"},
		{"[\n  1,\n] // end", "/-", 2, "[\n  1,\n  2,\n] // end", "/1"},
		{"[ // none\n]", "/-", 1, "[ // none\n  1\n]", "/0"},
	} {
		f := mustParse(t, c.before)
		if err := f.Set(c.pointer, c.value); err != nil || string(f.Bytes()) != c.after {
			t.Errorf("Set in %q gave %q, %v", c.before, f.Bytes(), err)
		}
		if err := f.Remove(c.added); err != nil || string(f.Bytes()) != c.before {
			t.Errorf("Remove from %q gave %q, %v", c.after, f.Bytes(), err)
		}
	}
}

func TestSetReplacesOnlyTheValue(t *testing.T) {
	f := mustParse(t, `{"z": /* why */ "old" , "a": 1}`)
	if err := f.Set("/z", "new"); err != nil || string(f.Bytes()) != `{"z": /* why */ "new" , "a": 1}` {
		t.Errorf("got %s, %v", f.Bytes(), err)
	}
	if err := f.Set("/a/b", 1); err == nil {
		t.Error("a number took a key")
	}
}

func TestRemoveKeepsTheCommentsOfOthers(t *testing.T) {
	f := mustParse(t, "[\n  1, // one\n  // two\n  2\n]")
	if err := f.Remove("/0"); err != nil || string(f.Bytes()) != "[\n  // two\n  2\n]" {
		t.Errorf("got %q, %v", f.Bytes(), err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	if _, err := Parse([]byte(strings.Repeat("[", 4<<20))); err == nil {
		t.Error("no error")
	}
}

// FuzzEdit checks that edits to a list change its value as they should, whatever its layout.
func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"[]", "[1,2]", "[1 , 2 ,]", "[ // a\r\n1, /* b */ 2 // c\r\n]", "[1\n,2\n,3]", "[1, // a\n 2]", "[1 /* , */]"} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, index uint8) {
		file, err := Parse([]byte(text))
		var want, got []any
		if err != nil {
			return
		}
		if _, err := file.Get("", &want); err != nil || want == nil || int(index) > min(len(want), 9) {
			return
		}
		if err := file.Set("/-", "new"); err != nil {
			t.Fatal(err)
		}
		if err := file.Remove("/" + string('0'+rune(index))); err != nil {
			t.Fatalf("%v in %q", err, file.Bytes())
		}
		want = append(want, "new")
		want = append(want[:index], want[index+1:]...)
		if _, err := file.Get("", &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v in %q", got, err, file.Bytes())
		}
	})
}
