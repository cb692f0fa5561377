package facts

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/facts/claims"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(kind[ownWordsNeed, ownWords]{
		name: "answer.call", provide: describeOwnWords, Traits: Traits{Replayable: true, ReadsEvidence: true},
		about: "the numbers in the call itself",
	})
}

// A number is stored as this many hex digits of a hash, so that no output reaches the store.
const numberKeyLength = 10

func (s *Source) numberKey(number string) string {
	return store.Digest([]byte(s.Input.Session + "\n" + number))[:numberKeyLength]
}

// packedKeys is number keys, one after the other.
type packedKeys string

func (p packedKeys) keys() (keys []string) {
	for ; len(p) >= numberKeyLength; p = p[numberKeyLength:] {
		keys = append(keys, string(p[:numberKeyLength]))
	}
	return keys
}

// maxOwnNumbers bounds what is noted of one call, or of one file.
const maxOwnNumbers = 512

func (p packedKeys) newest() packedKeys { return p[max(0, len(p)-maxOwnNumbers*numberKeyLength):] }

// packNumbers keeps repeats, and leaves out as many of each number as except has.
func (s *Source) packNumbers(text, except string) packedKeys {
	excepted := map[string]int{}
	for number := range claims.Numbers(except) {
		excepted[number]++
	}
	var packed strings.Builder
	for number := range claims.Numbers(text) {
		if excepted[number] > 0 {
			excepted[number]--
		} else if packed.WriteString(s.numberKey(number)); packed.Len() >= maxOwnNumbers*numberKeyLength {
			break
		}
	}
	return packedKeys(packed.String())
}

// readEvidence decodes the values of one section of a session's document.
func readEvidence[Value any](ctx context.Context, s *Source, doc, section string) (map[string]Value, error) {
	document, err := s.Document(ctx, input.Place{Scope: input.ScopeSession, Doc: doc})
	if err != nil {
		return nil, fatal{err}
	}
	values := map[string]Value{}
	for key, encoded := range document[section] {
		var value Value
		if err := json.Unmarshal(encoded, &value); err != nil {
			return nil, fatal{err}
		}
		values[key] = value
	}
	return values, nil
}

type ownWordsNeed struct {
	// Printers lists, by Seq, the calls that print what they are given. The arguments of the others are not echoes.
	Printers []int
	// Written starts the name of the document that notes the numbers which the agent wrote into a file.
	Written string
}

// ownWords is what a result is later compared with.
type ownWords struct {
	// Numbers are those that the call could merely repeat.
	Numbers packedKeys `json:"numbers"`
	// OnlyPrints says that no program of the call does anything else.
	OnlyPrints bool               `json:"onlyPrints"`
	Subject    claims.Fingerprint `json:"subject"`
	// Files gives, by real path, the agent's own numbers in each file once the call has written it.
	Files map[string]packedKeys `json:"files,omitempty"`
}

// descriptors finds the numbers of redirections, as in 2>&1, which nothing prints.
var descriptors = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s\d?>&\d\b|\s\d>`) })

func describeOwnWords(ctx context.Context, s *Source, need ownWordsNeed) (ownWords, error) {
	tool := s.Event.Tool
	own := ownWords{Files: map[string]packedKeys{}}
	subject := cmp.Or(tool.Command, tool.Path, tool.Skill, tool.Type)
	switch tool.Kind {
	case event.KindShell:
		var arguments []string
		own.OnlyPrints = true
		for _, call := range s.Input.Shell.Calls {
			if !slices.Contains(need.Printers, call.Seq) {
				arguments, own.OnlyPrints = slices.Concat(arguments, call.Env, []string{call.Text}), false
			}
		}
		own.Numbers = s.packNumbers(descriptors().ReplaceAllString(tool.Command, " >"), strings.Join(arguments, " "))
	case event.KindWrite:
		var text strings.Builder
		for _, change := range tool.Changes {
			subject = cmp.Or(subject, change.Path)
			text.WriteString(*cmp.Or(change.Content, change.New, new("")) + "\n")
		}
		own.Numbers = s.packNumbers(text.String(), "")
	default:
		own.Numbers = s.packNumbers(stringsOf(tool.Input), "")
	}
	// An answer may give a path as the project knows it.
	own.Subject = claims.FingerprintOf(strings.TrimPrefix(subject, s.Input.Root+"/"))
	return own, s.followFiles(ctx, need.Written, &own)
}

// followFiles adds the numbers that the agent wrote into the files which the call shows, and notes those that it writes now.
func (s *Source) followFiles(ctx context.Context, prefix string, own *ownWords) error {
	const maxFiles = 32
	written, at := own.Numbers, answersTable().KeptAt.OfFile
	for _, file := range s.Input.Writes[:min(len(s.Input.Writes), maxFiles)] {
		if file.Op == shell.OpWrite && written != "" {
			earlier, err := readEvidence[packedKeys](ctx, s, prefix+file.Real, at.Section)
			if err != nil {
				return err
			}
			own.Files[file.Real] = (earlier[at.Key] + written).newest()
		}
	}
	for _, file := range s.Input.Reads[:min(len(s.Input.Reads), maxFiles)] {
		if file.Shown {
			earlier, err := readEvidence[packedKeys](ctx, s, prefix+file.Real, at.Section)
			if err != nil {
				return err
			}
			own.Numbers = (earlier[at.Key] + own.Numbers).newest()
		}
	}
	return nil
}

// stringsOf joins the strings in a JSON value. Its bare numbers are settings, such as a limit, and not words.
func stringsOf(value json.RawMessage) string {
	var text strings.Builder
	decoder := json.NewDecoder(strings.NewReader(string(value)))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if word, is := token.(string); is {
			text.WriteString(word + "\n")
		}
	}
	return text.String()
}
