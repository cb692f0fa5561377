package shell

import (
	_ "embed"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

//go:embed dotnet.txt
var dotNetTable string

// dotNetCommands gives, for a method, the words of the command that does the same.
var dotNetCommands = sync.OnceValue(func() map[string][]string {
	commands := map[string][]string{}
	for line := range strings.Lines(dotNetTable) {
		names, command, isRow := strings.Cut(line, " | ")
		if !isRow || line[0] == '#' {
			continue
		}
		for name := range strings.SplitSeq(names, ",") {
			commands[name] = strings.Fields(command)
		}
	}
	return commands
})

var (
	staticMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\[(?:system\.)?([\w.+]+)\]::(\w+)`) })
	// samePath is a member that leaves a path what it is.
	samePath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\.(?:(?:fullname|path|providerpath)\b|tostring\(\))`)
	})
	// harmlessCasts always matches. Its group holds the casts before a value that do the same.
	harmlessCasts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:((?:\[(?:system\.)?(?:void|string|io\.directoryinfo)\])+)[$'"(\[])?`)
	})
	deleteMethod = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\.delete\(`) })
)

// specialFolders gives the variable that holds each of .NET's folders.
var specialFolders = map[string]string{"userprofile": "USERPROFILE", "applicationdata": "APPDATA", "localapplicationdata": "LOCALAPPDATA"}

// static reads [Type]::Member, with its arguments if it has any.
func (r *powerShellReader) static() word {
	start := r.position
	found := staticMember().FindStringSubmatch(r.rest())
	r.take(len(found[0]))
	name := strings.ToLower(found[1] + "::" + found[2])
	var given []word
	if strings.HasPrefix(r.rest(), "(") {
		given = r.methodArguments()
	}
	r.callMethod(name, given)
	if value, known := r.staticValue(name, given); known {
		return value
	}
	return word{text: "$" + r.source[start:r.position], dynamic: true}
}

func (r *powerShellReader) staticValue(name string, given []word) (word, bool) {
	switch {
	case name == "environment::username":
		return r.at.environmentValue("USERNAME")
	case strings.HasPrefix(name, "environment+specialfolder::"):
		return word{text: strings.TrimPrefix(name, "environment+specialfolder::")}, true
	case len(given) == 0:
		return word{}, false
	}
	switch name {
	case "environment::getfolderpath":
		return r.at.environmentValue(specialFolders[strings.ToLower(given[0].text)])
	case "environment::getenvironmentvariable":
		return r.at.environmentValue(given[0].text)
	case "environment::expandenvironmentvariables":
		return word{text: r.withPercents(given[0].text), dynamic: given[0].dynamic}, true
	case "io.path::combine", "io.path::join", "io.path::getfullpath", "io.directoryinfo::new":
		return word{text: strings.Join(texts(given), "/"), dynamic: joinWords(given).dynamic}, true
	}
	return word{}, false
}

// members reads what follows a value that may be a path, and gives what is then known of it.
func (r *powerShellReader) members(value word) word {
	for strings.HasPrefix(r.rest(), ".") && samePath().MatchString(r.rest()) {
		r.take(len(samePath().FindString(r.rest())))
	}
	if !deleteMethod().MatchString(r.rest()) {
		return value
	}
	r.take(len(".delete"))
	r.callMethod(".delete", append([]word{value}, r.methodArguments()...))
	return word{}
}

// methodArguments reads a list in brackets. An argument that is no plain value is walked for its calls.
func (r *powerShellReader) methodArguments() (given []word) {
	list := r.bracketed()
	if !r.spend(2*len(list)) || !r.enter() {
		return nil
	}
	defer r.leave()
	inner := powerShellReader{walker: r.walker, source: list, at: r.at}
	for inner.position < len(list) && r.spend(wordCost) {
		tokens, _ := inner.command()
		given = append(given, expressions(tokens)...)
	}
	return given
}

func (r *powerShellReader) callMethod(name string, given []word) {
	if len(given) == 2 && strings.EqualFold(given[1].text, "$false") {
		given = given[:1]
	}
	command, known := dotNetCommands()[name+" "+strconv.Itoa(len(given))]
	if !known {
		command = dotNetCommands()[name]
	}
	var words []word
	for _, text := range command {
		position, err := strconv.Atoi(strings.TrimPrefix(text, "$"))
		switch {
		case err != nil:
			words = append(words, word{text: text})
		case position > len(given):
			return
		default:
			words = append(words, given[position-1])
		}
	}
	obstruct(r.run(words, nil, r.at), "it is a method")
}

// expressions gives the values of a list with commas.
func expressions(tokens []powerShellToken) (values []word) {
	for len(tokens) > 0 {
		end := 1
		for end < len(tokens) && !tokens[end].continues {
			end++
		}
		values = append(values, expression(tokens[:end]))
		tokens = tokens[end:]
	}
	return values
}

// expression gives the value of strings that + joins. Any other operator makes it unknown.
func expression(tokens []powerShellToken) word {
	value := tokens[0].word
	for rest := tokens[1:]; len(rest) > 0; rest = rest[2:] {
		if len(rest) < 2 || rest[0].source != "+" {
			return word{text: value.text, dynamic: true}
		}
		value = word{text: value.text + rest[1].text, dynamic: value.dynamic || rest[1].dynamic}
	}
	return value
}

// pathFrom gives the path that commands such as Join-Path work out.
func pathFrom(calls []*Call) (word, bool) {
	if len(calls) == 0 {
		return word{}, false
	}
	// Those before the last have worked out its arguments.
	for _, call := range calls[:len(calls)-1] {
		if _, isPath := pathFrom([]*Call{call}); !isPath {
			return word{}, false
		}
	}
	last := calls[len(calls)-1]
	value := word{text: strings.Join(last.Operands, "/"), dynamic: len(last.Dynamic) > 0}
	isOne := len(last.Operands) == 1 && !strings.ContainsAny(value.text, "*?")
	switch strings.ToLower(last.Program) {
	case "join-path":
		return value, true
	case "resolve-path", "rvpa", "convert-path", "cvpa", "get-item", "gi":
		return value, isOne
	case "split-path":
		return word{text: path.Dir(paths.Slashes(value.text)), dynamic: value.dynamic}, isOne && len(last.Flags) == 0
	}
	return word{}, false
}

var percentVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\w+%`) })

// withPercents fills in the variables that are known and are written as cmd does.
func (r *powerShellReader) withPercents(text string) string {
	return percentVariable().ReplaceAllStringFunc(text, func(source string) string {
		if value, known := r.at.environmentValue(strings.Trim(source, "%")); known && !value.dynamic && r.spendOnWords(value) {
			return value.text
		}
		return source
	})
}
