package shell

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxQualifiers bounds how often one text is parsed again.
const maxQualifiers = 16

// qualifierMark turns a qualifier into an extended glob, which bash's grammar has.
const qualifierMark = "@(#q"

// qualifierText is a zsh glob qualifier, such as the N of *.log(N), without its brackets.
var qualifierText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(#q)?([-^./@*=%,NDFUGMTrwxn]|[oO][nLlamcdN]|[amcL][MwhmskKg]?[-+]?\d+|\[[-\d,]+\])+$`)
})

// markQualifiers rewrites the qualifiers at which bash's grammar fails. It gives nil statements if that does not make the text parse.
func (w *walker) markQualifiers(source string, err error) (string, []*syntax.Stmt) {
	for range maxQualifiers {
		failure, is := errors.AsType[syntax.ParseError](err)
		at := int(failure.Pos.Offset())
		if !is || at == 0 || at >= len(source) || source[at] != '(' || strings.ContainsAny(source[at-1:at], " \t\n") {
			break
		}
		qualifier, _, isClosed := strings.Cut(source[at+1:], ")")
		if !isClosed || !qualifierText().MatchString(qualifier) {
			break
		}
		source = source[:at] + qualifierMark + strings.TrimPrefix(source[at+1:], "#q")
		var statements []*syntax.Stmt
		statements, err = w.parse(source)
		if err == nil {
			return source, statements
		}
	}
	return "", nil
}

// extendedGlob adds a part such as *(D) or !(a|b) to a word, as the widest pattern that it may be.
func (f *fields) extendedGlob(glob *syntax.ExtGlob, endsWord bool) {
	text, isMarked := strings.CutPrefix(glob.Pattern.Value, "#q")
	if !isMarked || glob.Op != syntax.GlobOne {
		f.unquoted("*")
	}
	if glob.Op == syntax.GlobExcept {
		return
	}
	f.current.isNarrowed = true
	if endsWord && qualifierText().MatchString(text) {
		f.current.qualifier, f.current.isNarrowed = text, strings.Trim(text, "ND/-") != ""
	}
}

// qualifies applies a qualifier's tests of the type. Any other test is taken to hold.
func qualifies(qualifier string, mode fs.FileMode) bool {
	switch {
	case strings.ContainsAny(qualifier, "^,-"):
		return true
	case strings.Contains(qualifier, "."):
		return mode.IsRegular()
	case strings.Contains(qualifier, "/"):
		return mode.IsDir()
	case strings.Contains(qualifier, "@"):
		return mode&fs.ModeSymlink != 0
	}
	return true
}

func isGlobDots(option string) bool {
	name := strings.ToLower(strings.ReplaceAll(option, "_", ""))
	return name == "globdots" || name == "dotglob"
}
