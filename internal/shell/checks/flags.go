package checks

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

func (r *reader) isFlag(text string) bool {
	isToolchain := r.row.has("toolchains") && strings.HasPrefix(text, "+")
	return !r.pastDashes && len(text) > 1 && (text[0] == '-' || isToolchain)
}

func (r *reader) readFlag() {
	text := r.words[r.next].Text
	name, value, attached := strings.Cut(text, "=")
	_, hasLongFlags := r.row.inherits("longflags")
	if hasLongFlags && r.row.readings(name) == nil {
		name = "-" + strings.TrimLeft(name, "-")
	}
	if r.row.readings(name) != nil || hasLongFlags || strings.HasPrefix(text, "--") || r.row.readings(text[:2]) == nil {
		r.addFlag(name, value, attached)
	} else {
		r.readCluster(text)
	}
	r.next++
}

// readCluster reads such as -xvs, -j4 or -Dwarnings.
func (r *reader) readCluster(text string) {
	for i := 1; i < len(text); i++ {
		letter, rest := "-"+text[i:i+1], text[i+1:]
		readings := r.row.readings(letter)
		if strings.IndexByte(text[1:], text[i]) < i-1 {
			continue
		}
		if readings == nil || slices.ContainsFunc(readings, func(f flag) bool { return f.takesValue }) {
			r.addFlag(letter, strings.TrimPrefix(rest, "="), rest != "")
			return
		}
		r.addFlag(letter, "", false)
	}
}

func (r *reader) addFlag(name, value string, hasValue bool) {
	word := r.words[r.next]
	arg := Arg{Text: word.Text, Key: word.Text, Class: classUnknown, Forms: []string{name, word.Text}, At: []int{r.next}}
	readings := r.row.readings(name)
	if !hasValue && r.takesNext(readings) {
		r.next++
		word.Dynamic = word.Dynamic || r.words[r.next].Dynamic
		value, hasValue = r.words[r.next].Text, true
		arg.Text += " " + value
		arg.Forms, arg.At = append(arg.Forms, arg.Text, name+"="+value), append(arg.At, r.next)
	}
	if readings != nil {
		arg.Key, arg.Class = strings.TrimSuffix(readings[0].name+"="+value, "="), classOf(readings, value, hasValue)
	}
	if word.Dynamic {
		arg.Class = classUnknown
	}
	switch arg.Class {
	case "dir":
		r.enter(value)
		return
	case "manifest":
		r.enter(path.Dir(paths.Slashes(value)))
		return
	case "checks":
		arg.Class, r.onlyChecks = classWider, true
	case "fixes":
		r.run.Writes = true
	case "accepts":
		arg.Class, r.run.Writes = classSelects, true
	}
	r.run.Args = append(r.run.Args, arg)
}

// takesNext says whether the next word is a flag's value. If the value may be left out, it must be one that the table expects.
func (r *reader) takesNext(readings []flag) bool {
	if r.next+1 == len(r.words) {
		return false
	}
	next := r.words[r.next+1].Text
	if !slices.ContainsFunc(readings, func(f flag) bool { return !f.takesValue }) {
		return readings != nil
	}
	expected := slices.DeleteFunc(slices.Clone(readings), func(f flag) bool { return f.values == "" })
	return !strings.HasPrefix(next, "-") && classOf(expected, next, true) != classUnknown
}

func (r *reader) enter(dir string) {
	if r.cwd == "" && !paths.IsAbs(dir) {
		r.run.Dir = path.Join(r.run.Dir, paths.Slashes(dir))
		return
	}
	r.run.Dir = paths.Real(paths.Join(r.run.Dir, dir))
}
