package githook

import (
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

const (
	hookName = "pre-push"
	// earlierName is what the hook that was there before is called from then on.
	earlierName = hookName + ".before-skillgate"
	header      = "#!/bin/sh\n# Written by `skillgate init --git`, which replaces this file. `skillgate uninstall --git` removes it.\n"
	callStart   = `lines | "$skillgate" hook git`
	callEnd     = ` -- "$@" || exit`
)

const scriptText = header + `refs=$(cat)
lines() { [ -z "$refs" ] || printf '%%s\n' "$refs"; }
earlier=$(dirname "$0")/` + earlierName + `
if [ -x "$earlier" ]; then
  lines | %s "$@" || exit
fi
skillgate=$(command -v skillgate || command -v %s) || {
  echo "skillgate cannot be found, so this push cannot be judged. Install it again, or remove $0." >&2
  exit 1
}
%s
`

// script is the hook. It tries program where skillgate is not on the PATH, as in a desktop client. earlier is the text of the hook before it.
func script(program, earlier string, projects []string) string {
	return fmt.Sprintf(scriptText, startEarlier(earlier), quoted(program), callStart+projectFlags(projects)+callEnd)
}

// startEarlier lets a shell script keep its name, by which some choose what to do. One that tests whether it is sourced,
// or follows its name to its own files, must be run.
func startEarlier(text string) string {
	interpreter := regexp.MustCompile(`^#! *(/[\w/]*\b(?:env +)?(?:ba|da)?sh(?: +-[a-z]+)?) *\n`).FindStringSubmatch(text)
	if interpreter == nil || regexp.MustCompile(`BASH_SOURCE|readlink|realpath`).MatchString(text) {
		return `"$earlier"`
	}
	return interpreter[1] + ` -c '. "$(dirname "$0")/` + earlierName + `"' "$(dirname "$0")/` + hookName + `"`
}

// projectFlags is empty for the usual case, one project at the top of its repository.
func projectFlags(projects []string) (flags string) {
	if len(projects) == 1 && projects[0] == "." {
		return ""
	}
	for _, project := range projects {
		flags += " --project " + quoted(project)
	}
	return flags
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// projectsOf reads them back from a script; none if it is not skillgate's.
func projectsOf(text string) (projects []string) {
	_, call, found := strings.Cut(text, callStart)
	if !found || !strings.HasPrefix(text, header) {
		return nil
	}
	flags, _, _ := strings.Cut(call, callEnd)
	words, _ := shell.Fields(flags, nil) // It runs nothing; words that need a shell give nil.
	for i := 1; i < len(words); i += 2 {
		projects = append(projects, words[i])
	}
	if projects == nil {
		return []string{"."}
	}
	return projects
}

// addedTo gives the lines that someone has put after the end of skillgate's script.
func addedTo(text string) string {
	if projectsOf(text) == nil {
		return ""
	}
	_, call, _ := strings.Cut(text, callStart)
	_, added, _ := strings.Cut(call, callEnd+"\n")
	return added
}
