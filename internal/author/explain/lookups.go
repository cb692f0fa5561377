package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// Lookup is a fact, and the same in words.
type Lookup struct {
	input.Fact
	LookedFor string `json:"lookedFor"`
	Found     string `json:"found"`
}

// question and answer have the fields of the needs and values that are put into words. The rest are shown as JSON.
type question struct {
	Kind, Path, Text, Doc, Dir, Since, Includes string
	Globs, Names                                []string
}

type answer struct {
	SHA256, Digest      string
	Bytes               int64
	Files, ChangedCount int
	Changed             []string
	Read                *struct{ SHA256 string }
	Proof               *struct{ Run run }
}

type run struct {
	Passed bool
	Time   int64
}

func (r run) String() string {
	if r.Passed {
		return "it passed at " + clock(r.Time)
	}
	return "it failed at " + clock(r.Time)
}

func clock(ms int64) string { return time.UnixMilli(ms).Format(time.DateTime) }

func lookupOf(fact input.Fact, in *input.Input, policies Policies) Lookup {
	var q question
	_ = json.Unmarshal(fact.Need, &q) // What does not fit is shown as JSON.
	return Lookup{fact, cmp.Or(q.words(in, policies), string(fact.Need)), found(fact, q)}
}

func (q question) words(in *input.Input, policies Policies) string {
	short := func(path string) string {
		if rel, inside := paths.Rel(in.Root, path); inside {
			return rel
		}
		return path
	}
	switch kind, rest, _ := strings.Cut(q.Doc, "/"); {
	case q.Kind == "file", q.Kind == "stat":
		return "the file " + short(q.Path)
	case q.Kind == "quote":
		return fmt.Sprintf("%q in %s", q.Text, short(q.Path))
	case q.Kind == "skills":
		return "an installed skill named " + strings.Join(q.Names, " or ")
	case q.Kind == "tree" && q.Since != "":
		return "changes to " + strings.Join(q.Globs, ", ")
	case q.Kind == "tree":
		return "the files " + strings.Join(q.Globs, ", ")
	case q.Kind == "output" && q.Includes != "":
		return fmt.Sprintf("%q in the output", q.Includes)
	case kind == "waivers":
		return "waivers"
	case kind == "read":
		return "this agent's whole read of " + short(rest)
	case kind == "proof":
		layer, rest, _ := strings.Cut(rest, "/")
		if key, _, _ := strings.Cut(rest, "/"); policies[layer] != nil {
			return "the checkout's last run of `" + policies[layer].Index.Proofs[key].Check.Source + "`"
		}
	}
	return ""
}

func found(fact input.Fact, q question) string {
	var a answer
	_ = json.Unmarshal(fact.Value, &a) // What does not fit is shown as JSON.
	switch value := string(fact.Value); {
	case fact.Error != "":
		return "error: " + fact.Error
	case fact.Missing, value == "[]":
		return "none"
	case value == "true":
		return "yes"
	case value == "false":
		return "no"
	case q.Kind == "file":
		return fmt.Sprintf("%d bytes, SHA-256 %.12s", a.Bytes, a.SHA256)
	case q.Kind == "tree" && q.Since == a.Digest:
		return "none"
	case q.Kind == "tree" && a.ChangedCount > 0:
		return fmt.Sprintf("%d changed, first %s", a.ChangedCount, strings.Join(a.Changed, ", "))
	case q.Kind == "tree":
		return fmt.Sprintf("%d in all, digest %.12s", a.Files, a.Digest)
	case a.Read != nil:
		return fmt.Sprintf("read at SHA-256 %.12s", a.Read.SHA256)
	case a.Proof != nil:
		return a.Proof.Run.String()
	default:
		return value
	}
}

// held lists the evidence that every rule sees, by its place in the input.
func held(in *input.Input) []string {
	lines := []string{}
	for scope, document := range map[string]input.Document{"agent": in.Evidence.Agent, "session": in.Evidence.Session, "call": in.Evidence.Call} {
		for section, values := range document {
			for key, value := range values {
				lines = append(lines, fmt.Sprintf("%s.%s[%s] = %s", scope, section, key, value))
			}
		}
	}
	slices.Sort(lines)
	return lines
}
