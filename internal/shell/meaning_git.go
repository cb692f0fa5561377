package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/options"
)

// readGit reads the operands after a sub-command of git, and reports whether they have a grammar of their own.
func (m *Meaning) readGit(a *arguments, operands []word, at *scope) bool {
	if a.syntax.Default != "" && (len(operands) == 0 || a.pastDashes || len(a.given) > 0) {
		m.Command = append(m.Command, a.syntax.Default)
		m.addPathspecs(operands, at)
		return true
	}
	switch a.path[0] {
	case "push":
		m.readPush(a, operands)
		return true
	case "config":
		m.readConfig(a.operands[1:])
		return true
	case "checkout", "reset":
		m.flags = nil
		operands = pathsAfterRevision(a, operands, at)
		if a.hasFlag("--patch", "--pathspec-from-file") {
			m.flags = []string{dashes}
		}
	case "clean":
		if slices.ContainsFunc(a.byRole[roleSetting], func(setting word) bool { return strings.HasPrefix(usualSetting(setting), "clean.requireforce") }) {
			m.flags = append(m.flags, "--force")
		}
	case "restore":
		if !a.hasFlag("--staged") {
			m.flags = append(m.flags, "--worktree")
		}
	}
	if !a.syntax.Has(options.Pathspecs) {
		return false
	}
	m.addPathspecs(operands, at)
	return true
}

// pathsAfterRevision gives the operands that git takes for paths, where the first may be a revision.
func pathsAfterRevision(a *arguments, operands []word, at *scope) []word {
	switch {
	case a.pastDashes:
		return a.operands[max(a.beforeDashes, len(a.path)):]
	case len(operands) == 0, a.hasFlag("-b", "-B", "--orphan", "--detach", "--track"):
		return nil
	case isPathAndNoRef(operands[0], at), a.hasFlag("--ours", "--theirs"):
		return operands
	}
	return operands[1:]
}

// isPathAndNoRef follows git, for which a branch wins over a folder of the same name.
func isPathAndNoRef(operand word, at *scope) bool {
	text := operand.text
	if operand.dynamic || text == "" {
		return operand.origin != nil && operand.origin.found != nil
	}
	if text[0] == '.' || text == ":/" || strings.HasPrefix(text, ":(") || strings.ContainsAny(text, "*?[") {
		return true
	}
	return at.cwd != "" && paths.Exists(paths.Join(at.cwd, text)) && !git.HasRef(at.cwd, text)
}

func (m *Meaning) addPathspecs(operands []word, at *scope) {
	if len(operands) > 0 {
		m.flags = append(m.flags, dashes)
	}
	onlyExcludes := len(operands) > 0
	for _, operand := range operands {
		text, fromTop, excludes := readPathspec(operand.text)
		onlyExcludes = onlyExcludes && excludes
		if excludes {
			continue
		}
		operand.text = text
		if fromTop && text != "." && at.cwd != "" {
			top, _ := paths.FindUp(at.cwd, ".git")
			operand.text = paths.Join(cmp.Or(top, at.cwd), text)
		}
		spellings := pathSpellings(operand, at)
		m.Targets = append(m.Targets, spellings...)
		if _, holdsFolder := paths.Rel(spellings[len(spellings)-1], at.cwd); holdsFolder && at.cwd != "" {
			m.Targets = append(m.Targets, ".")
		}
	}
	if onlyExcludes {
		m.Targets = append(m.Targets, ".")
	}
}

// readPathspec takes the magic off a pathspec such as :/src or :(top,exclude)src. One that names everything is ".".
func readPathspec(spec string) (path string, fromTop, excludes bool) {
	path = spec
	if long, isLong := strings.CutPrefix(spec, ":("); isLong {
		magic, rest, _ := strings.Cut(long, ")")
		words := strings.Split(magic, ",")
		path, fromTop, excludes = rest, slices.Contains(words, "top"), slices.Contains(words, "exclude")
	} else if short, isShort := strings.CutPrefix(spec, ":"); isShort {
		rest := strings.TrimLeft(short, "/!^")
		magic := short[:len(short)-len(rest)]
		path, fromTop, excludes = strings.TrimPrefix(rest, ":"), strings.Contains(magic, "/"), strings.ContainsAny(magic, "!^")
	}
	if strings.Trim(strings.TrimPrefix(path, "./"), "*") == "" {
		path = "."
	}
	return path, fromTop, excludes
}

// readPush gives the remote, and the refs that a push changes there.
func (m *Meaning) readPush(a *arguments, operands []word) {
	if a.hasFlag("--all", "--branches", "--mirror") {
		m.Open = []string{""}
	}
	if len(operands) == 0 {
		return
	}
	m.Command = append(m.Command, operands[0].text)
	for _, refspec := range operands[1:] {
		destination, flags := readRefspec(refspec.text)
		m.flags = append(m.flags, flags...)
		unknown := strings.IndexAny(destination, "$`{*")
		switch {
		case destination == "":
			m.Open = append(m.Open, "")
		case unknown >= 0:
			m.Open = append(m.Open, destination[:unknown])
			m.Targets = append(m.Targets, destination)
		default:
			m.Targets = append(m.Targets, destination)
		}
	}
}

// readRefspec gives the short name of the ref that a push's refspec changes, and the options that it amounts to.
func readRefspec(refspec string) (destination string, flags []string) {
	refspec, isForced := strings.CutPrefix(refspec, "+")
	if isForced {
		flags = append(flags, "--force")
	}
	colon := strings.LastIndexByte(refspec, ':')
	if colon == 0 && refspec != ":" {
		flags = append(flags, "--delete")
	}
	destination = refspec[colon+1:]
	for _, prefix := range []string{"refs/heads/", "refs/tags/", "heads/"} {
		if name, has := strings.CutPrefix(destination, prefix); has {
			return name, flags
		}
	}
	if destination == "refs/*" {
		return "*", flags
	}
	return destination, flags
}

// configVerbs are the sub-commands of git config that older gits spell as options.
var configVerbs = []string{"get", "unset", "list", "edit", "rename-section", "remove-section"}

// readConfig reads "git config set a.B c" as "git config a.b c".
func (m *Meaning) readConfig(operands []word) {
	m.Command = []string{"config"}
	if len(operands) > 0 && slices.Contains(configVerbs, operands[0].text) {
		m.flags = append(m.flags, "--"+operands[0].text)
	}
	if len(operands) > 0 && !strings.Contains(operands[0].text, ".") && !operands[0].dynamic {
		operands = operands[1:]
	}
	for i, operand := range operands {
		if i == 0 {
			operand.text = usualKey(operand.text)
		}
		m.Command = append(m.Command, operand.text)
	}
}

// usualKey writes a key of git's configuration in lower case, but for its subsection.
func usualKey(key string) string {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return key
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// usualSetting gives key=value, or the key alone if only a run would tell the value.
func usualSetting(setting word) string {
	key, value, hasValue := strings.Cut(setting.text, "=")
	switch {
	case setting.dynamic:
		return usualKey(key)
	case !hasValue:
		value = "true"
	}
	return usualKey(key) + "=" + value
}
