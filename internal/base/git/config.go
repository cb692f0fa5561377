package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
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

// outerConfigFiles are the usual places of the system's and the user's configuration.
func outerConfigFiles(variables settings.Variables) (files []string) {
	if variables != nil && variables["GIT_CONFIG_NOSYSTEM"] == "" {
		files = append(files, cmp.Or(variables["GIT_CONFIG_SYSTEM"], "/etc/gitconfig"))
	}
	if global, moved := variables["GIT_CONFIG_GLOBAL"]; moved {
		files = append(files, global)
	} else if variables.Home() != "" {
		files = append(files, filepath.Join(variables.Folder("XDG_CONFIG_HOME", ".config"), "git", "config"), variables.InHome(".gitconfig"))
	}
	return files
}

// setting is a line of `git config --list`.
type setting struct{ scope, origin, text string }

func (s setting) isTrusted() bool { return s.scope != "local" && s.scope != "worktree" }

// readConfig also outranks each setting of the repository's that names a program, with the user's value or with none.
func (r *Repository) readConfig(ctx context.Context, variables settings.Variables) (files []string, err error) {
	output, err := r.run(ctx, nil, "config", "--list", "--show-scope", "--show-origin", "-z")
	if err != nil {
		return nil, err
	}
	r.Config = Config{}
	trusted := Config{}
	var all []setting
	var untrusted []string
	for fields := range slices.Chunk(records(output), 3) {
		if len(fields) < 3 || fields[0] == "command" {
			continue
		}
		s := setting{fields[0], fields[1], fields[2]}
		all = append(all, s)
		// Git takes these from the repository alone.
		if s.scope != "local" && strings.HasPrefix(s.text, "extensions.") {
			continue
		}
		key := r.Config.add(s.text, "\n")
		switch {
		case s.isTrusted():
			trusted.add(s.text, "\n")
		case slices.ContainsFunc(programSections, func(section string) bool { return strings.HasPrefix(key, section) }):
			untrusted = append(untrusted, key)
		}
	}
	for _, key := range untrusted {
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("the repository's setting %q names a program, and cannot be switched off", key)
		}
		r.options = append(r.options, "-c", key+"="+trusted.Get(key))
	}
	return r.configFiles(all, variables), nil
}

// configFiles gives all files whose change could change the configuration; none if that is not sure.
// A repository's own includes are not followed, since one that was missed could bring in a filter.
func (r *Repository) configFiles(all []setting, variables settings.Variables) []string {
	files := slices.Concat(outerConfigFiles(variables), r.systemFiles("gitconfig"), []string{r.Common + "/config", r.GitDir + "/config.worktree"},
		// An include can depend on the branch.
		[]string{r.GitDir + "/HEAD", r.GitDir + "/reftable/tables.list"})
	for _, s := range all {
		origin := paths.Join(r.Top, filepath.ToSlash(strings.TrimPrefix(s.origin, "file:")))
		files = append(files, origin)
		key, value, _ := strings.Cut(s.text, "\n")
		isInclude := strings.HasPrefix(key, "include")
		if strings.Contains(s.origin, "..") || (isInclude && (!s.isTrusted() || !isPlainPath(value))) {
			return nil
		}
		if isInclude {
			files = append(files, paths.Expand(paths.Dir(origin), r.home, value))
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == os.DevNull })
}
