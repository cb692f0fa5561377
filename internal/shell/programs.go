package shell

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed programs.txt
	programsText string
	//go:embed cmdlets.txt
	cmdletsText string

	programs = sync.OnceValue(func() table { return readTable(programsText) })
	cmdlets  = sync.OnceValue(func() table { return readTable(cmdletsText) })
)

// role is what an argument means to its program. The head of programs.txt explains each.
type role string

const (
	roleText        role = "text"
	roleRead        role = "read"
	roleGiven       role = "given"
	roleWrite       role = "write"
	roleDelete      role = "delete"
	roleMove        role = "move"
	roleCopy        role = "copy"
	roleInto        role = "into"
	roleLink        role = "link"
	roleArchive     role = "archive"
	roleInclude     role = "include"
	roleExclude     role = "exclude"
	roleContent     role = "content"
	roleName        role = "name"
	roleKind        role = "kind"
	roleDest        role = "dest"
	roleDestDir     role = "destdir"
	roleMkdir       role = "mkdir"
	roleTrash       role = "trash"
	roleAttribute   role = "attribute"
	rolePattern     role = "pattern"
	rolePatternFile role = "patternfile"
	roleDir         role = "dir"
	roleCommand     role = "command"
	roleSplit       role = "split"
	rolePlaceholder role = "placeholder"
	roleLine        role = "line"
	roleLines       role = "lines"
	roleScript      role = "script"
	roleCode        role = "code"
	roleModule      role = "module"
	roleCompress    role = "compress"
	roleClean       role = "clean"
	roleRepository  role = "repository"
	roleSetting     role = "setting"
	roleSettingFrom role = "settingfrom"
	rolePatch       role = "patch"
	rolePatched     role = "patched"
	roleOutput      role = "output"
	roleStrip       role = "strip"
	roleRoot        role = "root"
	roleWorkspace   role = "workspace"
	roleUnset       role = "unset"
)

// trait is something true of a program, or of a call that has a certain flag.
type trait string

const (
	traitWrites      trait = "writes"
	traitWraps       trait = "wraps"
	traitTransparent trait = "transparent"
	traitInfallible  trait = "infallible"
	traitAlters      trait = "alters"
	traitSameShell   trait = "sameshell"
	traitRecursive   trait = "recursive"
	traitSearch      trait = "search"
	traitInPlace     trait = "inplace"
	traitShows       trait = "shows"
	traitPasses      trait = "passes"
	traitSilent      trait = "silent"
	traitEchoes      trait = "echoes"
	traitFormats     trait = "formats"
	traitInline      trait = "inline"
	traitStdin       trait = "stdin"
	traitLookup      trait = "lookup"
	traitIdle        trait = "idle"
	traitBusy        trait = "busy"
	traitLeading     trait = "leading"
	traitAssigns     trait = "assigns"
	traitAppends     trait = "appends"
	traitPackages    trait = "packages"
	traitLongFlags   trait = "longflags"
	traitKeyed       trait = "keyed"
	traitNoOptions   trait = "nooptions"
	traitFoldCase    trait = "foldcase"
	traitBranch      trait = "branch"
	traitFind        trait = "find"
	traitChdir       trait = "chdir"
	traitAppend      trait = "append"
	traitCreates     trait = "creates"
	traitFolders     trait = "folders"
	traitEmptyOnly   trait = "emptyonly"
	traitExact       trait = "exact"
	traitSlash       trait = "slash"
	traitRenames     trait = "renames"
	traitLists       trait = "lists"
	traitForce       trait = "force"
	traitBundled     trait = "bundled"
	traitSkips       trait = "skips"
	traitUnordered   trait = "unordered"
	traitClears      trait = "clears"
	traitActs        trait = "acts"
	traitReplaces    trait = "replaces"
	traitJoins       trait = "joins"
	traitMirrors     trait = "mirrors"
	traitExpands     trait = "expands"
	traitKeeps       trait = "keeps"
	traitStreams     trait = "streams"
	traitNoStdin     trait = "nostdin"
	traitPatches     trait = "patches"
	traitReverses    trait = "reverses"
	traitCounts      trait = "counts"
	traitPrints      trait = "prints"
	traitSifts       trait = "sifts"
	traitPathspecs   trait = "pathspecs"
	traitUnforeseen  trait = "unforeseen"
	traitDetaches    trait = "detaches"
	traitPair        trait = "pair"
	traitWaits       trait = "waits"
	traitReaps       trait = "reaps"
	traitHands       trait = "hands"
	traitIgnored     trait = "ignored"
)

// option is a flag, which may have a trait, or takes a value, which has a role.
type option struct {
	role  role
	trait trait
}

type program struct {
	// first are the roles of the first operands, last those of the last, and rest that of any between.
	first, last            []role
	rest                   role
	options                map[string]option
	traits                 []trait
	language, suffix, only string
	editor, manifest       string
	folderIn, waitsWith    string
	commandWith            string
	subs                   table
}

type table map[string]*program

// unknownProgram may do anything with anything that it is given.
var unknownProgram = &program{rest: roleGiven, traits: []trait{traitWrites, traitWraps}}

// find looks a program up. An interpreter is also found with a version after its name.
func (t table) find(name string) *program {
	if known := t[name]; known != nil {
		return known
	}
	if known := t[withoutVersion(name)]; known != nil && known.language != "" {
		return known
	}
	return nil
}

func withoutVersion(name string) string { return strings.TrimRight(name, "0123456789.") }

func readTable(text string) table {
	root := table{}
	for line := range strings.Lines(strings.ReplaceAll(text, "\n\t", " ")) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			columns := append(strings.Split(line, "|"), "", "", "")
			root.add(strings.Fields(columns[0]), readRow(columns[1], columns[2], columns[3]))
		}
	}
	return root
}

// add puts a row under each of its names. The row of a sub-command comes after its program's.
func (t table) add(names []string, row program) {
	for name := range strings.SplitSeq(names[0], ",") {
		if len(names) == 1 {
			t[name] = new(row)
			continue
		}
		if t[name].subs == nil {
			t[name].subs = table{}
		}
		t[name].subs.add(names[1:], row)
	}
}

func readRow(operands, options, traits string) program {
	row := program{options: map[string]option{}}
	for operand := range strings.FieldsSeq(operands) {
		switch name, repeats := strings.CutSuffix(operand, "*"); {
		case repeats:
			row.rest = role(name)
		case row.rest == "":
			row.first = append(row.first, role(name))
		default:
			row.last = append(row.last, role(name))
		}
	}
	for entry := range strings.FieldsSeq(options) {
		names, flagTrait, _ := strings.Cut(entry, ":")
		names, valueRole, valued := strings.Cut(names, "=")
		if valued && valueRole == "" {
			valueRole = string(roleText)
		}
		for name := range strings.SplitSeq(names, ",") {
			row.options[name] = option{role(valueRole), trait(flagTrait)}
		}
	}
	for name := range strings.FieldsSeq(traits) {
		switch key, value, _ := strings.Cut(name, "="); key {
		case "language":
			row.language = value
		case "suffix":
			row.suffix = value
		case "editor":
			row.editor = value
		case "manifest":
			row.manifest = value
		case "folderin":
			row.folderIn = value
		case "waitswith":
			row.waitsWith = value
		case "commandwith":
			row.commandWith = value
		case "only":
			row.only = value
		default:
			row.traits = append(row.traits, trait(name))
		}
	}
	return row
}

func (p *program) has(t trait) bool { return slices.Contains(p.traits, t) }

// option finds an option. PowerShell's parameters ignore case and may be shortened.
func (p *program) option(name string) (option, bool) {
	if !p.has(traitFoldCase) {
		found, known := p.options[name]
		return found, known
	}
	name = strings.ToLower(name)
	best := ""
	for full := range p.options {
		if strings.HasPrefix(full, name) && (best == "" || full < best) {
			best = full
		}
	}
	if best == "" && slices.Contains(commonParameters, name) {
		return option{role: roleText}, true
	}
	return p.options[best], best != ""
}

// commonParameters take a value in every cmdlet.
var commonParameters = []string{"-erroraction", "-ea", "-warningaction", "-wa", "-errorvariable", "-ev", "-outvariable", "-ov", "-credential"}
