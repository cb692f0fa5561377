package facts

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

func init() {
	register(kind[fileNeed, hookEdit]{
		name: "hookEdit", provide: compareHooks,
		about: "what the call does to the hooks",
	})
}

// hookEdit compares a host's settings file with what the call would leave there.
type hookEdit struct {
	// Hooked says that the file now mentions skillgate.
	Hooked bool `json:"hooked"`
	// Same says that all that bears on our hooks is known to stay as it is.
	Same bool `json:"same"`
	// Emptied says that the file would hold no setting at all.
	Emptied bool `json:"emptied"`
}

func compareHooks(_ context.Context, s *Source, need fileNeed) (hookEdit, error) {
	before, err := textfile.Read(need.Path, maxConfigBytes)
	if err != nil && !textfile.IsAbsent(err) {
		return hookEdit{}, err
	}
	edit := hookEdit{Hooked: isOurs(before)}
	if after, err := s.written(need.Path); err == nil && len(after) <= maxConfigBytes {
		edit.Same = slices.Equal(hookParts(need.Path, before), hookParts(need.Path, after))
		edit.Emptied = !strings.Contains(strings.NewReplacer(`"hooks":`, "").Replace(after), ":") && !strings.Contains(after, "=")
	}
	return edit, nil
}

func isOurs(text string) bool { return strings.Contains(strings.ToLower(text), "skillgate") }

var bearsOnHooks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(guardTable().BearsOnHooks) })

const maxSettingsNesting = 1000

// hookParts lists what bears on our hooks. Text that is not JSON counts as a whole.
func hookParts(file, text string) []string {
	var settings map[string]any
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if !strings.HasSuffix(file, ".json") && !bearsOnHooks().MatchString(text) {
		return nil
	}
	if strings.Count(text, "{")+strings.Count(text, "[") > maxSettingsNesting {
		return []string{text}
	}
	// A host may refuse a file with comments, and drop its hooks.
	if standard, err := hujson.Standardize([]byte(text)); err != nil || json.Unmarshal(standard, &settings) != nil {
		return []string{text}
	} else if settings != nil && string(standard) != text {
		settings["/hooks need a reader of comments"] = true
	}
	parts := collectHookParts("", settings)
	slices.Sort(parts)
	return parts
}

func collectHookParts(pointer string, value any) (parts []string) {
	encode := func(value any) string {
		encoded, _ := json.Marshal(value) // It was decoded from JSON.
		return pointer + "=" + string(encoded)
	}
	if object, is := value.(map[string]any); is {
		for key, member := range object {
			parts = append(parts, collectHookParts(pointer+"/"+key, member)...)
		}
		return parts
	}
	groups, isList := value.([]any)
	if !isList || !strings.HasPrefix(pointer, "/hooks/") {
		if bearsOnHooks().MatchString(pointer) {
			return []string{encode(value)}
		}
		return nil
	}
	for _, entry := range groups {
		group, _ := entry.(map[string]any)
		hooks, isGroup := group["hooks"].([]any)
		if !isGroup {
			parts = append(parts, encode(entry))
		}
		for _, hook := range hooks {
			alone := maps.Clone(group)
			alone["hooks"] = hook
			if isOurs(encode(hook)) {
				parts = append(parts, encode(alone))
			}
		}
	}
	return parts
}
