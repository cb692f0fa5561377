package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// The text of cmd.exe and of its scripts is put into PowerShell's terms, whose table has cmd's commands too.

var (
	cmdVariable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:%%?~?[A-Za-z]\b%?|%~[a-z]*\d|%\d|%\*|%[A-Za-z_][^%\s"]*%|!\w+!)`)
	})
	cmdSwitches = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?://?[A-Za-z])+$`) })
	// cmdCondition is what stands between `if` or `for` and its command.
	cmdCondition = sync.OnceValue(func() *regexp.Regexp {
		const value = `(?:"[^"]*"|[^\s"=])+`
		return regexp.MustCompile(`(?i)^(?:else\b|if\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+` + value + `|` + value + `\s*(?:==|\s(?:equ|neq|lss|leq|gtr|geq)\s)\s*` + value + `))`)
	})
	cmdLoop = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^for\s[^(&\n]*?%%?([a-z])\s+in\s*\(([^()]*)\)\s*do\b`)
	})
	cmdAssignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^set\s+(?:"(\w+)=([^"\n]*)"|(\w+)=([^&|\n]*))`) })
	// cmdNothing has no bearing on the command after it, or is a comment or a label.
	cmdNothing = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:[\s@()]+|call\s|(?:rem\b|:).*)`) })
)

// cmdReader cuts cmd's text into commands.
type cmdReader struct {
	rest string
	at   *scope
}

func (w *walker) cmd(source string, at *scope) {
	// Each character may become a word of its own.
	const cmdByteCost = 64
	if !w.spend(cmdByteCost*len(source) + strings.Count(source, "%~")*len(at.script)) {
		return
	}
	reader := cmdReader{strings.NewReplacer("^\r\n", "", "^\n", "", "\r", "").Replace(source), at}
	var line strings.Builder
	for reader.rest != "" {
		line.WriteString(reader.statement())
	}
	obstruct(w.powerShell(line.String(), at), "it runs inside cmd")
}

// cmdLine joins the arguments of `cmd /c` as Windows does.
func cmdLine(words []word) word {
	words = slices.Clone(words)
	for i, each := range words {
		if len(words) > 1 && strings.Contains(each.text, " ") && !strings.Contains(each.text, `"`) {
			words[i].text = `"` + each.text + `"`
		}
	}
	return joinWords(words)
}

func (r *cmdReader) match(pattern *regexp.Regexp) []string {
	found := pattern.FindStringSubmatch(r.rest)
	if found != nil {
		r.rest = r.rest[len(found[0]):]
	}
	return found
}

// statement reads one command with the separator after it. A condition is taken to hold, and a loop to run.
func (r *cmdReader) statement() string {
	if r.match(cmdNothing()) != nil || r.match(cmdCondition()) != nil {
		return ""
	}
	if loop := r.match(cmdLoop()); loop != nil {
		return "$for_" + loop[1] + " = " + r.quoted(strings.Trim(loop[2], `" `)) + "\n"
	}
	if set := r.match(cmdAssignment()); set != nil {
		return "$env:" + set[1] + set[3] + " = " + r.quoted(strings.Trim(set[2]+set[4], `" `)) + "\n"
	}
	var words []string
	for {
		r.rest = strings.TrimLeft(r.rest, " \t,;")
		switch redirect := powerShellRedirect().FindString(r.rest); {
		case redirect != "":
			words = append(words, redirect)
			r.rest = r.rest[len(redirect):]
		case r.rest == "" || strings.ContainsAny(r.rest[:1], "&|\n)"):
			return callOf(words) + r.separator()
		default:
			words = append(words, r.word(words)...)
		}
	}
}

func callOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "& " + strings.Join(words, " ")
}

func (r *cmdReader) separator() string {
	for _, same := range []string{"&&", "||", "|"} {
		if rest, has := strings.CutPrefix(r.rest, same); has {
			r.rest = rest
			return " " + same + " "
		}
	}
	r.rest = r.rest[min(1, len(r.rest)):]
	return "\n"
}

// word gives several for switches such as /s/q, and none for the /d of cd.
func (r *cmdReader) word(before []string) []string {
	var text strings.Builder
	for inQuotes := false; r.rest != "" && r.rest[0] != '\n'; r.rest = r.rest[1:] {
		if !inQuotes && text.Len() > 0 && strings.ContainsAny(r.rest[:1], " \t&|>)") {
			break
		}
		if r.rest[0] == '"' {
			inQuotes = !inQuotes
		}
		if r.rest[0] == '^' && !inQuotes && len(r.rest) > 1 {
			r.rest = r.rest[1:]
		}
		text.WriteByte(r.rest[0])
	}
	plain := strings.ReplaceAll(text.String(), `"`, "")
	if len(before) == 0 || !cmdSwitches().MatchString(plain) {
		return []string{r.quoted(plain)}
	}
	if strings.EqualFold(before[0], `"cd"`) && strings.EqualFold(plain, "/d") {
		return nil
	}
	return strings.Fields(strings.ReplaceAll(strings.ReplaceAll(plain, "//", "/"), "/", " /"))
}

var powerShellEscaper = strings.NewReplacer("`", "``", "$", "`$", `"`, "`\"")

// quoted writes text with cmd's variables as a string of PowerShell's.
func (r *cmdReader) quoted(text string) string {
	var out strings.Builder
	for text != "" {
		variable := cmdVariable().FindString(text)
		if variable == "" {
			out.WriteString(powerShellEscaper.Replace(text[:1]))
			text = text[1:]
			continue
		}
		out.WriteString(r.variable(variable))
		text = text[len(variable):]
	}
	return `"` + out.String() + `"`
}

func (r *cmdReader) variable(source string) string {
	name := strings.Trim(source, "%!~")
	position, err := strconv.Atoi(name)
	switch {
	case source == "%~dp0" && r.at.script != "":
		return powerShellEscaper.Replace(paths.Dir(r.at.script)) + "/"
	case err == nil:
		return "${" + strconv.Itoa(position) + "}"
	case strings.EqualFold(name, "cd"):
		return "${pwd}"
	case len(name) == 1 && strings.HasSuffix(source, name):
		return "${for_" + name + "}"
	}
	return "${env:" + powerShellEscaper.Replace(strings.ReplaceAll(name, "}", "")) + "}"
}
