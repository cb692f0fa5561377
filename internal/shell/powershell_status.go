package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// The groups are: a negation of $?, $? itself, a variable, and its comparison.
	powerShellStatusTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\s*if\s*\(\s*(?:(-not\s+|!\s*)?(\$\?)|\$(\w+)(\s+-(?:eq|ne)\s+0)?)\s*\)\s*\{`)
	})
	powerShellFailingBlock = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\{(?:\s*(?:Write-\w+|echo|Get-Content)\b[^{}();\n]*[;\n])*\s*(?:exit\s+([1-9]\d?|\$\w+)|throw\b[^{}();\n]*)[\s;]*\}`)
	})
	powerShellExit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*exit\s+\$(\w+)[\s;]*$`) })
)

// statusTest walks an `if` on the status of what came before, up to the end of its first block.
// If that block ends the shell on a failure, it gives the calls that have then succeeded.
func (r *powerShellReader) statusTest(previous []*Call) (reached []*Call, found bool) {
	match := powerShellStatusTest().FindStringSubmatch(r.rest())
	if match == nil || r.at.altered != "" {
		return nil, false
	}
	tested, onSuccess := r.codeIn(match[3]), strings.Contains(strings.ToLower(match[4]), "-eq")
	if match[2] != "" {
		tested, onSuccess = previous, match[1] == ""
	}
	if len(tested) == 0 {
		return nil, false
	}
	r.take(len(match[0]) - 1)
	outer := r.at
	failing := powerShellFailingBlock().FindStringSubmatch(r.rest())
	switch {
	case onSuccess:
		r.at = outer.guardedBy(tested)
	// After a cmdlet has failed, $LASTEXITCODE may still be 0.
	case failing != nil && (!strings.HasPrefix(failing[1], "$") || slices.Equal(tested, r.codeIn(failing[1][1:]))):
		r.at, reached, r.mayExit = outer.subshell(), tested, true
	}
	r.group()
	r.at, r.native = outer, nil
	return reached, true
}

// codeIn gives the call whose exit code a variable holds.
func (r *powerShellReader) codeIn(variable string) []*Call {
	if strings.EqualFold(variable, "LASTEXITCODE") {
		return r.native
	}
	if kept := r.at.statusIn(strings.ToLower(variable)); kept != nil {
		return kept.ifZero.passed
	}
	return nil
}

// passedOn gives the call whose exit code the last statement ends the shell with.
func (r *powerShellReader) passedOn() []*Call {
	if match := powerShellExit().FindStringSubmatch(r.rest()); match != nil && r.at.altered == "" {
		return r.codeIn(match[1])
	}
	return nil
}

// keepCode notes "$code = $LASTEXITCODE".
func (r *powerShellReader) keepCode(tokens []powerShellToken) {
	if name, value := splitAssignment(tokens); len(tokens) == 3 && len(value) == 1 && tokens[1].source == "=" && strings.EqualFold(value[0].source, "$LASTEXITCODE") {
		r.at.set(name, word{text: "$" + name, dynamic: true, status: &status{ifZero: knowledge{passed: r.native}}})
	}
}

// noteNative keeps track of the call whose status $LASTEXITCODE holds. Cmdlets leave that alone, unless they cut a pipeline short.
func (r *powerShellReader) noteNative(walked, implied []*Call, isSure bool) {
	for _, call := range walked {
		cutsShort := slices.ContainsFunc(call.Flags, func(flag string) bool { return strings.HasPrefix(strings.ToLower(flag), "-f") })
		if cmdlets()[strings.ToLower(call.Program)] == nil || cutsShort {
			r.native = nil
		}
	}
	if isSure && len(implied) == 1 && cmdlets()[strings.ToLower(implied[0].Program)] == nil {
		r.native = implied
	}
}
