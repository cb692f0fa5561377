package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Config holds each key's values, the one that counts last.
type Config map[string][]string

// canonical lowers a key's section and name, as git does. What stands between them keeps its case.
func canonical(key string) string {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return key
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// All gives a key's values.
func (c Config) All(key string) []string { return c[canonical(key)] }

// Get gives "" for a key that is not set.
func (c Config) Get(key string) string {
	values := c.All(key)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Bool reads git's words for true.
func (c Config) Bool(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(c.Get(key)))
}

// With gives a copy with the settings of a command's -c options.
func (c Config) With(settings ...string) Config {
	if len(settings) == 0 {
		return c
	}
	joined := maps.Clone(c)
	for _, setting := range settings {
		joined.add(setting, "=")
	}
	return joined
}

// add takes a key without a value for true.
func (c Config) add(setting, separator string) (key string) {
	key, value, hasValue := strings.Cut(setting, separator)
	if !hasValue {
		value = "true"
	}
	key = canonical(key)
	c[key] = append(slices.Clip(c[key]), value)
	return key
}

// programSections hold the settings that name programs which git, or Git LFS as the user's filter, runs on a file's content.
var programSections = []string{"filter.", "lfs.extension.", "lfs.customtransfer."}

// readConfig also outranks each such setting of the repository's, with the user's value or with none.
func (r *Repository) readConfig(ctx context.Context) error {
	output, err := r.run(ctx, nil, "config", "--list", "--show-scope", "-z")
	if err != nil {
		return err
	}
	r.Config = Config{}
	trusted := Config{}
	var untrusted []string
	for pair := range slices.Chunk(records(output), 2) {
		scope, setting := pair[0], pair[len(pair)-1]
		if scope == "command" {
			continue
		}
		key := r.Config.add(setting, "\n")
		switch {
		case scope != "local" && scope != "worktree":
			trusted.add(setting, "\n")
		case slices.ContainsFunc(programSections, func(section string) bool { return strings.HasPrefix(key, section) }):
			untrusted = append(untrusted, key)
		}
	}
	for _, key := range untrusted {
		if strings.Contains(key, "=") {
			return fmt.Errorf("the repository's setting %q names a program, and cannot be switched off", key)
		}
		r.options = append(r.options, "-c", key+"="+trusted.Get(key))
	}
	return nil
}
