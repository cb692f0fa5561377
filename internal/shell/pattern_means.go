package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/options"
)

// Means is a pattern in the usual spelling of its operands and options, which a call's Meaning and Flags have too.
type Means struct {
	Subcommands []string `json:"subcommands"`
	Flags       []string `json:"flags"`
	Words       []string `json:"words"`
	// Settings are those of git's -c, as key=value. The value * is any.
	Settings []string `json:"settings,omitempty"`
}

func meansOf(a *arguments, leading int) Means {
	means := Means{Flags: []string{}}
	operands := slices.Concat(a.path, texts(a.operands[len(a.path):]))
	for i := len(a.path); i < len(operands); i++ {
		operands[i] = usualOperand(a, i, operands[i], &means)
	}
	if len(operands) > 2 && a.name == "git" && operands[0] == "push" {
		leading = len(operands)
	}
	values := slices.Clone(a.values)
	for _, setting := range a.byRole[roleSetting] {
		key, value, hasValue := strings.Cut(setting.text, "=")
		if !hasValue {
			value = "*"
		}
		means.Settings = append(means.Settings, usualKey(key)+"="+value)
		values = slices.DeleteFunc(values, func(text string) bool { return text == setting.text })
	}
	for _, flag := range a.inEffect() {
		switch {
		case !flag.isGlobal && slices.Contains(flag.Names, flag.written):
			means.Flags = append(means.Flags, flag.written)
		case !flag.isGlobal:
			means.Flags = append(means.Flags, cmp.Or(flag.Name(), flag.written))
		case flag.written != "-c" || len(means.Settings) == 0:
			means.Flags = append(means.Flags, a.globalFlag(flag.Name()))
		}
	}
	if !a.syntax.IsCmdlet() {
		means.Flags = withoutClusters(means.Flags)
	}
	means.Subcommands = append([]string{}, operands[:leading]...)
	means.Words = append(append([]string{}, operands[leading:]...), values...)
	return means
}

// usualOperand respells the operand at a position, and adds the options that it amounts to.
func usualOperand(a *arguments, position int, text string, means *Means) string {
	command := ""
	if a.name == "git" && len(a.path) > 0 {
		command = a.path[0]
	}
	switch {
	case command == "push" && (position > 1 || strings.HasPrefix(text, "+") || strings.HasPrefix(text, ":")):
		destination, flags := readRefspec(text)
		means.Flags = append(means.Flags, flags...)
		return destination
	case command == "config" && position == len(a.path):
		return usualKey(text)
	case a.syntax.Has(options.Pathspecs):
		if path, _, excludes := readPathspec(text); !excludes {
			text = path
		}
	}
	if windowsPath().MatchString(text) {
		text = paths.Slashes(text)
	}
	for _, home := range []string{"$HOME", "${HOME}"} {
		if text == home || strings.HasPrefix(text, home+"/") {
			text = "~" + text[len(home):]
		}
	}
	return cleanPath(text)
}

// addsTo is also true of a word that starts with ~, which only the bundle can fill in.
func (m Means) addsTo(written Pattern) bool {
	isSame := slices.Equal(m.Subcommands, written.Subcommands) && slices.Equal(m.Flags, written.Flags) && slices.Equal(m.Words, written.Words)
	return !isSame || slices.ContainsFunc(slices.Concat(m.Subcommands, m.Words), func(text string) bool { return strings.HasPrefix(text, "~") })
}
