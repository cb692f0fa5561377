package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	value = `(?:"([^"$][^"]*)"|'([^']+)'|([^\s"'$;&|<>(){}\[\],][^\s"';&|<>(),]*))`
	// option reaches an option of the same command.
	option      = `\b[^|;&]*?\s`
	shortestKey = 18
)

var detectors = []detector{
	{"-----begin", privateKey},
	{sureNames + " " + doubtfulNames, namedValue},

	{"bearer authorization:", inLine("", `(?i)(?:authorization:[ \t]*(?:[a-z]+ )?|\bbearer )([\w.~+/=:-]{8,})`)},
	{"cookie:", inLine("", `(?i)cookie:[ \t]*([^"'\n]+)`)},
	{"://", inLine("@", `://(?:[^\s/:@]*:([^\s/$"'][^\s/"']*)|([\w-]{20,})(?::[\w-]*)?)@`)},
	{"hooks.slack.com/ /api/webhooks/", inLine("", `(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]{20,})`)},
	{"identified password", inLine("'", `(?i)\b(?:identified (?:with \w+ )?by|password) '([^\s'$][^']*)'`)},

	{"curl wget", inLine(" -", `(?:curl|wget)\b[^|;]*?\s(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)[ =]?["']?[^\s:"']*:([^\s"'$/][^\s"']*)`)},
	{"mysql mariadb 7z", inLine("-p", `\b(?:mysql\w*|mariadb|7z[ar]?)`+option+`-p`+value)},
	{"sshpass login mongo", inLine("-p", `\b(?:sshpass|login|mongo(?:sh|dump|restore|import|export))`+option+`-p[ \t]*`+value)},
	{"sqlcmd zip", inLine("-P", `(?:sqlcmd|zip)`+option+`-P[ \t]+`+value)},
	{"redis-cli", inLine("-a", `\bredis-cli`+option+`-a[ \t]+`+value)},
	{"ldap", inLine("-w", `\bldap(?:search|add|modify|delete|whoami)`+option+`-w[ \t]+`+value)},
	{"openssl", inLine("pass:", `\spass:`+value)},
	{"secret", inLine("-b", `\bsecret set`+option+`(?:-b|--body)[ =]`+value)},
	{"convertto-securestring", inLine("", `(?i)ConvertTo-SecureString[ \t]+(?:-\w+[ \t]+)*`+value)},
	{"echo printf", inLine("-stdin -token sudo chpasswd secret",
		`\b(?:echo|printf)[ \t]+(?:(?:-n|["']?%s(?:\\n)?["']?)[ \t]+)?`+value+`[ \t]*\|[^|;&]*?`+readsASecret)},
	{"password-stdin with-token sudo chpasswd secret", inLine("<<<", readsASecret+`[^|;&<]*<<<[ \t]*`+value)},

	{"sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_", inWord(`\b(sk-[\w-]{16,}|(?:[sr]k_(?:live|test)|whsec)_\w{10,})`)},
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-", inWord(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w.-]{16,})`)},
	{"akia asia aiza ya29. gocspx-", inWord(`\b(A[KS]IA[0-9A-Z]{16}|(?:AIza|ya29\.|GOCSPX-)[\w.-]{28,})`)},
	{"xox xapp- pypi- dckr_pat_ tskey- age-secret-key-", inWord(`\b((?:xox[a-z]|xapp|tskey|AGE-SECRET-KEY)-[\w-]{10,}|pypi-[\w-]{40,}|dckr_pat_[\w-]{20,})`)},
	{"npm_ hf_ dop_v1_ shpat_ shpss_ sbp_ dapi", inWord(`\b((?:npm_|hf_|dop_v1_|shpat_|shpss_|sbp_|dapi)[A-Za-z0-9]{30,})`)},
	{"sg. hvs.", inWord(`\b(SG\.[\w-]{16,}\.[\w-]{16,}|hvs\.[\w-]{24,})`)},
	{"eyj", inWord(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
}

// readsASecret is a part of a command that takes one on its standard input.
const readsASecret = `(?:password-stdin|with-token|sudo(?: -\w+)* -\w*S|chpasswd|secret (?:set|put|create))`

// captures gives a function that finds what the groups of an expression capture in a part of a text.
func captures(expression string) func(text string, from, to int) []span {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	return func(text string, from, to int) (found []span) {
		for _, match := range compiled().FindAllStringSubmatchIndex(text[from:to], -1) {
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					found = append(found, span{from + match[group], from + match[group+1]})
				}
			}
		}
		return found
	}
}

// inLine tries an expression on the rest of a line and those that continue it, if they also hold one of some words.
func inLine(also, expression string) func(string, int, int) ([]span, int) {
	search, words := captures(expression), strings.Fields(also)
	return func(text string, at, _ int) ([]span, int) {
		end := at
		for line := range strings.Lines(text[at:]) {
			end += len(line)
			if !strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) {
				break
			}
		}
		if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text[at:end], word) }) {
			return nil, end
		}
		return search(text, max(0, at-1), end), end
	}
}

// inWord tries an expression on the rest of a word.
func inWord(expression string) func(string, int, int) ([]span, int) {
	search := captures(expression)
	return func(text string, at, _ int) ([]span, int) {
		end := skip(text, at, func(c byte) bool { return isLetter(c) || isDigit(c) || isOneOf(c, "_.-") })
		if end-at < shortestKey {
			return nil, end
		}
		return search(text, max(0, at-1), end), end
	}
}

func privateKey(text string, at, end int) ([]span, int) {
	const dashes = "-----"
	label := skip(text, end, func(c byte) bool { return c == ' ' || isLetter(c) })
	if !strings.Contains(text[end:label], "PRIVATE KEY") {
		return nil, label
	}
	_, rest, _ := strings.Cut(text[label:], dashes+"END ")
	_, rest, _ = strings.Cut(rest, dashes)
	return []span{{at, len(text) - len(rest)}}, len(text) - len(rest)
}
