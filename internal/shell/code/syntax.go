package code

import "strings"

// quoting is how one kind of literal is read.
type quoting struct {
	kind tokenKind
	// field starts code inside the text. With sigils, $name does too.
	field  string
	sigils bool
	// raw text keeps its backslashes, and plain text all but those before a quote or a backslash.
	raw, plain bool
	// twice says that a second part follows, as in s/a/b/.
	twice bool
}

// syntax is what sets one language apart. Its lists are separated by spaces.
type syntax struct {
	comment string
	// blockComment is the start and the end of one.
	blockComment [2]string
	// inNames are the characters that a name may have besides letters, digits and the underscore.
	inNames string
	// quotes are by opening character. quoteWords take the next character as their delimiter, as in q(…) and %w[…].
	quotes     map[byte]quoting
	quoteWords map[string]quoting
	// symbols are those of more than one character, longest first.
	symbols string
	// members stand between an object and its member, joins between two texts, and labels between an option's name and its value.
	members, joins, labels string
	// fillers are words that change nothing that is followed here.
	fillers string

	// endsAtLines says that a line end closes a statement, and indents that indentation makes blocks.
	endsAtLines, indents bool
	// prefixes are Python's r"…", f"…" and triple quotes; rawBrackets are R's r"(…)".
	prefixes, rawBrackets bool
	regexps, hereDocs     bool
	// bareCalls need no parentheses. With redirects, print takes > and |, and texts side by side are joined.
	bareCalls, redirects bool
	// imports are JavaScript's import statements and destructuring.
	imports bool
}

var (
	escaped = quoting{kind: text}
	plain   = quoting{kind: text, plain: true}
	pattern = quoting{kind: opaque, raw: true}

	rubyText    = quoting{kind: text, field: "#{"}
	rubyCommand = quoting{kind: command, field: "#{"}
	perlText    = quoting{kind: text, sigils: true}
	perlCommand = quoting{kind: command, sigils: true}
	wordList    = quoting{kind: words, plain: true}
	replacement = quoting{kind: opaque, raw: true, twice: true}
)

var syntaxes = map[string]*syntax{
	Python: {
		comment: "#", quotes: map[byte]quoting{'"': escaped, '\'': escaped},
		symbols: "== != <= >= += -= *= /= |= %= ** // -> :=", members: ".", joins: "+", labels: "=", fillers: "await async",
		endsAtLines: true, indents: true, prefixes: true,
	},
	R: {
		comment: "#", inNames: ".", quotes: map[byte]quoting{'"': escaped, '\'': escaped, '`': {kind: name, raw: true}},
		symbols: "::: :: <- == != <= >=", members: ":: :::", labels: "=", rawBrackets: true,
	},
	"javascript": {
		comment: "//", blockComment: [2]string{"/*", "*/"}, inNames: "$",
		quotes:  map[byte]quoting{'"': escaped, '\'': escaped, '`': {kind: text, field: "${"}},
		symbols: "=== !== ... == != <= >= += -= => && || ?? ?.", members: ". ?.", joins: "+", labels: ":", fillers: "await async new const let var export void",
		endsAtLines: true, regexps: true, imports: true,
	},
	"ruby": {
		comment: "#", blockComment: [2]string{"=begin", "\n=end"}, inNames: "$@",
		quotes: map[byte]quoting{'"': rubyText, '\'': plain, '`': rubyCommand},
		quoteWords: map[string]quoting{
			"%q": plain, "%Q": rubyText, "%x": rubyCommand, "%w": wordList, "%W": wordList, "%r": pattern, "%i": pattern,
		},
		symbols: "== != <= >= += -= => =~ !~ && || :: &. <<", members: ". :: &.", joins: "+", labels: ": =>",
		endsAtLines: true, regexps: true, hereDocs: true, bareCalls: true,
	},
	"perl": {
		comment: "#", blockComment: [2]string{"\n=pod", "\n=cut"}, inNames: "$@",
		quotes: map[byte]quoting{'"': perlText, '\'': plain, '`': perlCommand},
		quoteWords: map[string]quoting{
			"q": plain, "qq": perlText, "qx": perlCommand, "qw": wordList, "m": pattern, "qr": pattern, "s": replacement, "tr": replacement, "y": replacement,
		},
		symbols: "== != <= >= += -= .= => =~ !~ && || :: -> ..", members: ":: ->", joins: ".", labels: "=>", fillers: "my our local",
		regexps: true, hereDocs: true, bareCalls: true,
	},
	"awk": {
		comment: "#", inNames: "$", quotes: map[byte]quoting{'"': escaped},
		symbols: "== != <= >= += -= && || >> |&", endsAtLines: true, regexps: true, redirects: true,
	},
}

// keywords are never values, in any of the languages. A slash after one starts a regular expression.
const keywords = "if else elif elsif unless for foreach while until do end then and or not in of is as return yield lambda function def sub case when typeof"

// loops are the keywords whose body may run any number of times.
const loops = "for foreach while until"

func listed(list, word string) bool {
	for word != "" {
		before, after, found := strings.Cut(list, word)
		if !found {
			return false
		}
		if (before == "" || before[len(before)-1] == ' ') && (after == "" || after[0] == ' ') {
			return true
		}
		_, list, _ = strings.Cut(list[len(before):], " ")
	}
	return false
}
