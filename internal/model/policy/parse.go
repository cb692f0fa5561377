package policy

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/base/validation"
	"github.com/skillgate-dev/skillgate/schema"
)

// maxNesting is checked before parsing, because the parser recurses.
const maxNesting = 100

// Parse reads a policy.json. The policy is nil if a problem is more than a warning.
// file names it in messages, and home stands for ~ in its commands.
func Parse(content []byte, file, home string) (*Policy, Problems) {
	r := &reader{file: file, home: home, text: Text(content)}
	policy := r.read()
	// The schema finds some bad keys, and only a policy that fits it shows the others.
	var ignored Problems
	for more := r.dropBadNewKeys(); more != nil; more = r.dropBadNewKeys() {
		ignored = append(ignored, more...)
		r = &reader{file: file, home: home, text: r.tree.Pack(), problems: slices.Clone(ignored)}
		policy = r.read()
	}
	slices.SortStableFunc(r.problems, func(a, b Problem) int { return a.Line - b.Line })
	if r.problems.HasError() {
		return nil, r.problems
	}
	sum := sha256.Sum256(content)
	policy.SHA256, policy.locate = hex.EncodeToString(sum[:]), r.problem
	if r.version == firstVersion && len(r.newKeys) > 0 {
		policy.firstNewKey = r.newKeys[0]
	}
	return policy, r.problems
}

func (r *reader) read() *Policy {
	policy := r.decode()
	if policy != nil {
		policy.normalise(r)
	}
	return policy
}

// Text gives a policy file as UTF-8 that the parser takes, however it was saved.
func Text(content []byte) []byte {
	text := textfile.Decode(content)
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n') // A comment on the last line needs its end.
	}
	return text
}

func (r *reader) decode() *Policy {
	if r.parseTree(); r.problems.HasError() {
		return nil
	}
	r.refuseShipPassword()
	if r.problems.HasError() {
		return nil
	}
	root, err := policyShape()
	if err != nil {
		r.errorf("", "%v", err)
		return nil
	}
	r.readVersion()
	r.checkKeys(r.tree, "", root, root)
	standard := r.tree.Clone()
	for _, pointer := range r.miscased {
		blank(&standard, pointer)
	}
	standard.Standardize()
	document := standard.Pack()
	err = schema.Validate(schema.Policy, document)
	violations, _ := errors.AsType[validation.Violations](err)
	for _, violation := range violations {
		r.errorf(violation.Pointer, "%s", inWords(violation.Message, root))
	}
	if r.problems.HasError() {
		return nil
	}
	var file written
	if err = errors.Join(err, json.Unmarshal(document, &file), json.Unmarshal(document, &r.actions)); err != nil {
		r.errorf("", "%v", err)
		return nil
	}
	return &Policy{written: file}
}

func (r *reader) parseTree() {
	fail := func(line int, message string) {
		r.problems = append(r.problems, Problem{File: r.file, Line: line, Message: message})
	}
	var err error
	switch {
	case len(bytes.TrimSpace(r.text)) == 0:
		fail(1, `the file is empty; the smallest policy is {"version": 1}`)
	case bytes.IndexByte(r.text, 0) >= 0:
		fail(r.lineAt(bytes.IndexByte(r.text, 0)), textfile.ErrZeroByte.Error())
	case !utf8.Valid(r.text):
		fail(r.lineAt(bytes.IndexRune(r.text, utf8.RuneError)), "the file is neither UTF-8 nor UTF-16; save it as UTF-8")
	case nestsTooDeeply(r.text):
		fail(1, fmt.Sprintf("the file nests deeper than %d levels", maxNesting))
	default:
		r.tree, err = hujson.Parse(r.text)
		if err != nil {
			var line, column int
			_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column) // Without a place, the line stays 0.
			_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
			if strings.HasPrefix(cause, `invalid literal: "`) && strings.Contains(cause, `\`) {
				cause += `; write a backslash as \\, or use / in a path`
			}
			fail(line, fmt.Sprintf("not valid JSON at column %d: %s", column, cause))
		}
	}
}

// nestsTooDeeply counts brackets outside strings and comments.
func nestsTooDeeply(text []byte) bool {
	depth := 0
	skipPast := func(from int, end string) int {
		if n := bytes.Index(text[from:], []byte(end)); n >= 0 {
			return from + n + len(end) - 1
		}
		return len(text)
	}
	for i := 0; i < len(text) && depth <= maxNesting; i++ {
		switch rest := text[i:]; {
		case rest[0] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case bytes.HasPrefix(rest, []byte("//")):
			i = skipPast(i, "\n")
		case bytes.HasPrefix(rest, []byte("/*")):
			i = skipPast(i+2, "*/")
		case rest[0] == '[' || rest[0] == '{':
			depth++
		case rest[0] == ']' || rest[0] == '}':
			depth--
		}
	}
	return depth > maxNesting
}
