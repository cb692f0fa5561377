package facts

import (
	"errors"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

var errContentUnknown = errors.New("what the call writes there is only known at run time")

// written gives what the call about to run would leave in the file at an absolute path. A deleted file is missing.
func (s *Source) written(path string) (string, error) {
	if s.Past {
		return "", errPast
	}
	if s.Input.Shell != nil {
		if content, known := s.Input.Shell.Contents[path]; known {
			return content, nil
		}
		return "", errContentUnknown
	}
	content, err := textfile.Read(path, maxTextBytes)
	if s.Event.Tool == nil {
		return content, err
	}
	for _, change := range s.Event.Tool.Changes {
		if paths.Expand(s.Input.Cwd, s.Input.Home, change.Path) == path {
			content, err = changed(content, err, change)
		}
	}
	return content, err
}

// changed applies one change to a file's content, or to the error of reading it.
func changed(content string, err error, change event.Change) (string, error) {
	switch {
	case change.Delete:
		return "", errMissing
	case change.Content != nil:
		return *change.Content, nil
	case change.Old == nil || change.New == nil:
		return "", errContentUnknown
	case *change.Old == "" && textfile.IsAbsent(err):
		return *change.New, nil
	}
	count := 1
	if change.All {
		count = -1
	}
	return strings.Replace(unixLines(content), unixLines(*change.Old), *change.New, count), err
}
