package facts

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

func init() {
	register(kind[fileNeed, genreFact]{
		name: "genre", provide: readGenre,
		about: "the kind of document",
	})
	register(kind[struct{}, map[string]string]{
		name: "claim", provide: readClaim,
		about: "the claim's record in the call",
	})
	register(kind[struct{}, aliasFact]{
		name: "alias", provide: findAliases,
		about: "other names for the written files",
	})
}

const (
	genreWindow = 2000
	claimLength = 401
)

// labelled matches a line that starts with a label, after any Markdown or comment markers.
func labelled(labels, value string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^(?:[ \t>#*_/+` + "`" + `\x{FEFF}-]|<!--|\d+\.)*(?:` + labels + `)[*_ \t` + "`" + `]*[:：][*_ \t]*` + value)
}

var (
	genreLine  = sync.OnceValue(func() *regexp.Regexp { return labelled("genre|文体|类型", "[`\"']?([A-Za-z\\p{Han}_-]{1,60})") })
	claimLines = sync.OnceValue(func() map[string]*regexp.Regexp {
		const value = `([^\s*_].*)`
		return map[string]*regexp.Regexp{
			"claim": labelled("claim|断言", value), "counter": labelled("counter|反例|最强反例", value),
			"check": labelled("check|检验|验证", value), "verdict": labelled("verdict|判定|结论", value),
		}
	})
)

type genreFact struct {
	// Genre is "" when the text declares none.
	Genre string `json:"genre"`
	// Unknown says that what the call leaves is only known at run time. Genre is then that of the file as it is.
	Unknown bool `json:"unknown,omitempty"`
}

func readGenre(_ context.Context, s *Source, need fileNeed) (fact genreFact, err error) {
	text, err := s.written(need.Path)
	// An edit keeps the genre of a text that the line has spelled out, as it keeps that of a file.
	if s.Input.Shell != nil && errors.Is(err, errContentUnknown) {
		if draft, isDrafted := s.Input.Shell.Drafts[need.Path]; isDrafted {
			text, err = draft, nil
		}
	}
	fact.Unknown = errors.Is(err, errContentUnknown)
	if fact.Unknown {
		text, _ = textfile.Read(need.Path, maxTextBytes) // A file that cannot be read declares nothing.
	} else if err != nil {
		return fact, err
	}
	if match := genreLine().FindStringSubmatch(firstRunes(text, genreWindow)); match != nil {
		fact.Genre = strings.TrimRight(match[1], "_-")
	}
	return fact, nil
}

func firstRunes(text string, count int) string {
	for offset := range text {
		if count--; count < 0 {
			return text[:offset]
		}
	}
	return text
}

// readClaim gives the fullest claim record in the command, or in a file that a write tool would leave.
// An edit's own text comes first, since its file may hold an older record.
func readClaim(_ context.Context, s *Source, _ struct{}) (map[string]string, error) {
	texts := []string{s.Event.Tool.Command}
	for _, change := range s.Event.Tool.Changes {
		if change.New != nil {
			texts = append(texts, *change.New)
		}
		if text, err := s.written(paths.Expand(s.Input.Cwd, s.Input.Home, change.Path)); err == nil {
			texts = append(texts, text)
		}
	}
	fullest := map[string]string{}
	for _, text := range texts {
		record := map[string]string{}
		for field, line := range claimLines() {
			if match := line.FindStringSubmatch(text); match != nil {
				record[field] = firstRunes(strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(match[1]), "-->"), "* \t"), claimLength)
			}
		}
		if len(record) > len(fullest) {
			fullest = record
		}
	}
	return fullest, nil
}

type aliasFact struct {
	// Network lists the targets that start with two slashes or backslashes.
	Network []string `json:"network"`
	// Linked lists the paths, of those in input.writes, that have more than one hard link.
	Linked []string `json:"linked"`
}

func findAliases(_ context.Context, s *Source, _ struct{}) (aliasFact, error) {
	fact := aliasFact{[]string{}, []string{}}
	for _, change := range s.Event.Tool.Changes {
		if strings.HasPrefix(paths.Slashes(change.Path), "//") {
			fact.Network = append(fact.Network, change.Path)
		}
	}
	for _, file := range s.Input.Writes {
		if s.Input.Shell != nil && strings.HasPrefix(file.Path, "//") {
			fact.Network = append(fact.Network, file.Path)
		} else if info, err := os.Lstat(file.Path); err == nil && info.Mode().IsRegular() && hardLinks(file.Path, info) > 1 {
			fact.Linked = append(fact.Linked, file.Path)
		}
	}
	fact.Linked = slices.Compact(fact.Linked)
	return fact, nil
}
