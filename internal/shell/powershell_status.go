package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// The groups are: a negation of $?, $? itself, and the comparison of $LASTEXITCODE.
	powerShellStatusTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\s*if\s*\(\s*(?:(-not\s+|!\s*)?(\$\?)|\$LASTEXITCODE(\s+-(?:eq|ne)\s+0)?)\s*\)\s*\{`)
	})
	powerShellFailingBlock = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\{(?:\s*(?:Write-\w+|echo|Get-Content)\b[^{}();\n]*[;\n])*\s*(?:exit\s+([1-9]\d?|\$LASTEXITCODE)|throw\b[^{}();\n]*)[\s;]*\}`)
	})
	powerShellExit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*exit\s+\$LASTEXITCODE[\s;]*$`) })
)

// statusTest walks an `if` on the status of what came before, up to the end of its first block.
// If that block ends the shell on a failure, it gives the calls that have then succeeded.
func (r *powerShellReader) statusTest(previous []*Call) (reached []*Call, found bool) {
	match := powerShellStatusTest().FindStringSubmatch(r.rest())
	if match == nil || r.at.altered != "" {
		return nil, false
	}
	tested, onSuccess := r.native, strings.Contains(strings.ToLower(match[3]), "-eq")
	if match[2] != "" {
		tested, onSuccess = previous, match[1] == ""
	}
	r.take(len(match[0]) - 1)
	outer := r.at
	failing := powerShellFailingBlock().FindStringSubmatch(r.rest())
	switch {
	case onSuccess:
		r.at = outer.guardedBy(tested)
	// After a cmdlet has failed, $LASTEXITCODE may still be 0.
	case failing != nil && (!strings.HasPrefix(failing[1], "$") || slices.Equal(tested, r.native)):
		r.at, reached, r.mayExit = outer.subshell(), tested, true
	}
	r.group()
	r.at, r.native = outer, nil
	return reached, true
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
