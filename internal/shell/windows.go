package shell

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// homeVariables gives those of Windows' variables that follow from the home, by their names in upper case.
func homeVariables(home string) map[string]string {
	drive := ""
	if paths.HasDrive(home) {
		drive = home[:2]
	}
	return map[string]string{
		"HOME": home, "USERPROFILE": home, "HOMEDRIVE": drive, "SYSTEMDRIVE": drive, "HOMEPATH": home[len(drive):], "USERNAME": path.Base(home),
		"APPDATA": home + "/AppData/Roaming", "LOCALAPPDATA": home + "/AppData/Local",
	}
}

// environmentValue gives $env:NAME: what the line has put there, or else what follows from the home.
func (s *state) environmentValue(name string) (word, bool) {
	if value, isSet := s.variables["env:"+strings.ToLower(name)]; isSet {
		return joinWords(value), true
	}
	home := joinWords(s.variables["HOME"])
	value, follows := homeVariables(home.text)[strings.ToUpper(name)]
	return word{text: value, dynamic: home.dynamic}, follows && home.text != ""
}

var (
	// policyWord is a quoted text, or what stands between those and spaces.
	policyWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|"(?:\\.|[^"\\])*"|(?:\\['"]|[^\s'"])+`) })
	// windowsPath is told by a backslash that escapes nothing in a shell, or by a start such as .\ or C:\.
	windowsPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\\]\\[\pL\d_]|^(\.\.?|~|[A-Za-z]:)\\`) })
)

// withSlashes rewrites the unquoted Windows paths in a policy's command, which is then read as bash.
func withSlashes(source string) string {
	if !strings.Contains(source, `\`) {
		return source
	}
	return policyWord().ReplaceAllStringFunc(strings.TrimPrefix(source, "& "), func(text string) string {
		isLastSeparator := strings.HasSuffix(text, `\`) && strings.HasSuffix(source, text)
		if strings.ContainsAny(text, `'"`) || (!windowsPath().MatchString(text) && !isLastSeparator) {
			return text
		}
		return paths.Slashes(text)
	})
}

// typedText gives the Text of a call that spells a policy's command with its backslashes; "" if it has none.
func typedText(source, home string) string {
	if withSlashes(source) == source {
		return ""
	}
	implied := newWalker(home).powerShell(source, &scope{state: newState("", home)})
	if len(implied) != 1 {
		return ""
	}
	return implied[0].Text
}
