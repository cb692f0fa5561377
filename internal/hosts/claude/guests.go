package claude

import (
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

// isFromAnotherHost goes by more than the timestamp, so that the gates stay on if Claude Code comes to send one.
func (p *payload) isFromAnotherHost(variables settings.Variables) bool {
	if p.IsCursor() || p.Timestamp == nil {
		return p.IsCursor()
	}
	folder := places.Of(Host{}.Name()).User(variables)
	_, isOwnTranscript := paths.Rel(paths.Clean(folder), paths.Clean(p.Transcript))
	return folder == "" || !isOwnTranscript
}
