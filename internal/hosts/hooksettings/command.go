package hooksettings

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/shell"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// Command writes a hook's words as a shell line.
func Command(words []string, host string) string {
	quoted := slices.Clone(words)
	for i, word := range quoted {
		switch {
		case isWindowsPath(word):
			quoted[i] = forAnyShell(word)
		case strings.ContainsAny(word, " \t\n'\"\\$`;&|<>()#*?[]{}~!"):
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(append(quoted, host), " ")
}

func isWindowsPath(word string) bool {
	return paths.HasDrive(word) || strings.HasPrefix(paths.Slashes(word), "//")
}

// forAnyShell quotes each folder by itself, as in C:/"Program Files"/x. A host on Windows may run a hook in Git Bash or in PowerShell,
// and to PowerShell a line that starts with a quote is a string, not a call.
func forAnyShell(path string) string {
	names := strings.Split(paths.Slashes(path), "/")
	for i, name := range names {
		switch {
		case strings.ContainsAny(name, "$`"):
			names[i] = "'" + strings.ReplaceAll(name, "'", `'"'"'`) + "'"
		case strings.ContainsAny(name, " ';&()#[]{}~!,@^=‘’"):
			names[i] = `"` + name + `"`
		}
	}
	return strings.Join(names, "/")
}

var ours = sync.OnceValue(func() *regexp.Regexp {
	const folder = `(['"].*|(\S|"[^"]*"|'[^']*')*)`
	return regexp.MustCompile(`^(& )?` + folder + `\bskillgate(-hook(\.exe)?['"]?|(\.exe)?['"]? hook) \w+( \|\| exit \d)?$`)
})

// IsOurs reports whether a hook's command calls skillgate.
func IsOurs(command string) bool { return ours().MatchString(command) }

// Words undoes Command. It runs nothing: a line that needs a shell gives nil.
func Words(command string) []string {
	line, _, _ := strings.Cut(strings.TrimPrefix(command, "& "), " || exit ")
	words, _ := shell.Fields(line, nil)
	return words
}

// FailsInPowerShell reports whether a command starts with a quoted path of Windows.
func FailsInPowerShell(command string) bool {
	unquoted := strings.TrimLeft(command, `'"`)
	return unquoted != command && isWindowsPath(unquoted)
}
