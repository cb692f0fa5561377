package shell

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/jsonedit"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/edits"
)

// editor gives what a call makes of a text, if that is certain.
type editor func(text string) (string, bool)

// editors read a call of a program whose row names one. They give nil for a call that is not plain.
var editors = map[string]func(c *invocation) editor{"sed": sedEditor, "perl": perlEditor, "pkg": packageEditor}

// editInPlace records the files that a call rewrites, and what it leaves in them.
func (w *walker) editInPlace(c *invocation, targets []word) {
	var edit editor
	if read := editors[c.row.editor]; read != nil {
		edit = read(c)
	}
	for _, target := range targets {
		edited := map[string]string{}
		for _, file := range w.locate(target, c.in) {
			if edit == nil || file.Dynamic || file.Recursive {
				continue
			}
			text, isKnown := w.exactContent(file.Path)
			if isKnown {
				text, isKnown = edit(text)
			}
			if isKnown && w.spend(len(text)) {
				edited[file.Path] = text
			}
		}
		w.record(target, File{Seq: c.Seq, Op: OpWrite, Recursive: c.has(traitRecursive), Keeps: true}, c.in)
		for path, text := range edited {
			w.leaveText(path, text)
		}
	}
}

// plainScript joins the parts of a script, unless one is only known at run time.
func plainScript(parts []word) (string, bool) {
	script := strings.Join(texts(parts), "\n")
	if len(script) > maxEditScriptBytes || len(longRepeat().FindAllStringIndex(script, maxLongRepeats)) == maxLongRepeats {
		return "", false
	}
	return script, len(parts) > 0 && !joinWords(parts).dynamic
}

// These keep compiled expressions and the trees of manifests small.
const maxEditScriptBytes, maxLongRepeats, maxManifestBytes = 128 << 10, 8, 512 << 10

// longRepeat is a count such as {100}, each of which copies what it repeats.
var longRepeat = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{,]\d\d+[\\,}]`) })

func sedEditor(c *invocation) editor {
	source, isKnown := plainScript(c.byRole[rolePattern])
	script, isPlain := edits.ReadSed(source, c.hasFlag("--regexp-extended") || slices.Contains(c.Flags, "-E"))
	if !isKnown || !isPlain || c.has(traitUnforeseen) || len(c.byRole[rolePatternFile]) > 0 {
		return nil
	}
	return script.Apply
}

func perlEditor(c *invocation) editor {
	source, isKnown := plainScript(c.byRole[roleCode])
	switches := ""
	for _, argument := range c.Args {
		if strings.HasPrefix(argument, "-") {
			before, _, _ := strings.Cut(argument[1:], "i")
			switches += before
		}
	}
	isWhole := strings.Contains(switches, "0")
	script, isPlain := edits.ReadPerl(source, isWhole)
	others := strings.Trim(strings.Replace(strings.Replace(switches, "0777", "0", 1), "0", "", 1), "pewE")
	if !isKnown || !isPlain || !strings.Contains(switches, "p") || others != "" {
		return nil
	}
	return script.Apply
}

// packageEditor follows npm pkg set and delete, for keys that are names with dots between them.
func packageEditor(c *invocation) editor {
	settings := c.operands[c.subcommands:]
	if joinWords(settings).dynamic {
		return nil
	}
	return func(text string) (string, bool) {
		if len(text) > maxManifestBytes {
			return "", false
		}
		file, err := jsonedit.Parse([]byte(text))
		for _, setting := range settings {
			key, value, isSet := strings.Cut(setting.text, "=")
			pointer := "/" + strings.NewReplacer("~", "~0", "/", "~1", ".", "/").Replace(key)
			switch {
			case err != nil, strings.Contains(key, "["):
				return "", false
			case !isSet:
				err = file.Remove(pointer)
			case slices.Contains(c.Flags, "--json"):
				err = file.Set(pointer, json.RawMessage(value))
			default:
				err = file.Set(pointer, value)
			}
		}
		if err != nil {
			return "", false
		}
		return string(file.Bytes()), true
	}
}

// manifests gives the files that a call edits without naming them: the nearest one with its row's name, or those of its workspaces.
func (w *walker) manifests(c *invocation) (files []word) {
	name := c.row.manifest
	if c.Cwd == "" {
		return []word{{text: name}}
	}
	top, found := paths.FindUp(c.Cwd, name)
	if !found {
		top = c.Cwd
	}
	for _, workspace := range c.byRole[roleWorkspace] {
		file := word{text: paths.Join(top, workspace.text+"/"+name), dynamic: workspace.dynamic}
		// A workspace may be given by its package's name.
		file.dynamic = file.dynamic || !paths.Exists(file.text)
		files = append(files, file)
	}
	if files == nil {
		return []word{{text: paths.Join(top, name)}}
	}
	return files
}
