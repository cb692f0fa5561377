package claims

import (
	"iter"
	"strings"
)

// plain turns full-width and Arabic-script digits and their signs into ASCII.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		for _, zero := range [...]rune{'０', '٠', '۰'} {
			if zero <= r && r <= zero+9 {
				return '0' + r - zero
			}
		}
		switch r {
		case '％', '٪':
			return '%'
		case '．', '٫':
			return '.'
		case '٬':
			return ','
		case '−':
			return '-'
		case '／':
			return '/'
		case '\u00a0', '\u3000':
			return ' '
		}
		return r
	}, text)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWord(c byte) bool   { return isDigit(c) || isLetter(c) || c == '_' }

// number is one that stands in a text. value has no thousands commas, plus sign or idle zeros.
type number struct {
	value      string
	start, end int
}

var (
	// notAQuantity matches a version, an address, a date or a time of day.
	notAQuantity = lazy(`^(\d+(\.\d+){2,}.*|\d{4}-\d\d?-\d\d?|\d{4}/\d\d?/\d\d?|\d\d?[-/]\d\d?[-/]\d{4}|(19|20)\d\d-[01]\d|\d\d?:\d\d(:\d\d([.,]\d+)?)?)$`)
	thousands    = lazy(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
)

// maxNumberBytes is past any count. A longer run of digits is an id.
const maxNumberBytes = 40

// numbersIn finds the whole numbers of a plain text. Digits in a name, such as sha256 or 3fa9c1, are none; those before a unit are.
func numbersIn(text string) iter.Seq[number] {
	return func(yield func(number) bool) {
		for start, end := 0, 0; start < len(text); start = max(end, start+1) {
			if !isDigit(text[start]) {
				continue
			}
			end = runEnd(text, start, ",.:/-")
			if start > 0 && isWord(text[start-1]) {
				// What follows a name's own digits, as in "x86,12", may be a number.
				end = runEnd(text, start, ".")
				continue
			}
			if end < len(text) && isLetter(text[end]) && startsName(text[end:]) {
				continue
			}
			if run := text[start:end]; strings.ContainsAny(run, ".:/-") && notAQuantity().MatchString(run) {
				continue
			}
			if !splitRun(text, start, end, yield) {
				return
			}
		}
	}
}

// runEnd skips digits, and the joiners that stand between two of them.
func runEnd(text string, at int, joiners string) int {
	for at < len(text) && (isDigit(text[at]) || (at+1 < len(text) && isDigit(text[at+1]) && strings.IndexByte(joiners, text[at]) >= 0)) {
		at++
	}
	return at
}

// startsName is true when letters lead on to more digits, which a unit's do not.
func startsName(text string) bool {
	at := 0
	for at < len(text) && isLetter(text[at]) {
		at++
	}
	return at < len(text) && isDigit(text[at])
}

// splitRun yields the numbers of a run such as 12/13, 3-5, 1,234.5 or the CSV fields 7,8,9.
func splitRun(text string, start, end int, yield func(number) bool) bool {
	isNegative := start > 0 && text[start-1] == '-' && (start == 1 || strings.IndexByte(" \t\n(=:,[", text[start-2]) >= 0)
	for start < end {
		group, joiners := runEnd(text, start, ",."), "."
		if strings.Contains(text[start:group], ",") && thousands().MatchString(text[start:group]) {
			joiners = ",."
		}
		for start < group {
			stop := runEnd(text, start, joiners)
			found := number{canonical(text[start:stop]), start, stop}
			if isNegative {
				found.value, found.start, isNegative = "-"+found.value, start-1, false
			}
			if stop-start <= maxNumberBytes && !yield(found) {
				return false
			}
			start = stop + 1
		}
	}
	return true
}

func canonical(written string) string {
	whole, fraction, _ := strings.Cut(strings.ReplaceAll(written, ",", ""), ".")
	whole = strings.TrimLeft(whole, "0")
	if whole == "" {
		whole = "0"
	}
	fraction = strings.TrimRight(fraction, "0")
	if fraction != "" {
		return whole + "." + fraction
	}
	return whole
}

var (
	colour  = lazy(`(?:\x1b|\\u001b)\[[0-9;?]*[A-Za-z]`)
	escapes = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ")
)

// Numbers lists the numbers in a tool's input or output, with their repeats. The text may be coloured, or JSON.
func Numbers(text string) iter.Seq[string] {
	if strings.Contains(text, "\x1b") || strings.Contains(text, `\u001b`) {
		text = colour().ReplaceAllString(text, " ")
	}
	return func(yield func(string) bool) {
		for found := range numbersIn(escapes.Replace(plain(text))) {
			if !yield(found.value) {
				return
			}
		}
	}
}
