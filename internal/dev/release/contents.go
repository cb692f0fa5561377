package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// file is one entry of an archive.
type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func (p platform) contents(version string) ([]file, error) {
	files, err := p.programs(version)
	if err != nil {
		return nil, err
	}
	notices, err := p.notices()
	if err != nil {
		return nil, err
	}
	files = append(files, file{"THIRD-PARTY-LICENSES", 0o644, notices})
	// Only what git tracks, so that no stray key or cache is shipped.
	tracked, err := p.run("git", "ls-files", "-z", "LICENSE", "README.md", "docs", "examples")
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(tracked, "\x00"), "\x00") {
		entry, err := readFile(name, name)
		if err != nil {
			return nil, err
		}
		files = append(files, entry)
	}
	return files, nil
}

func readFile(path, name string) (file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return file{}, err
	}
	entry := file{name: name, mode: 0o644}
	if info.Mode()&0o100 != 0 {
		entry.mode = 0o755
	}
	entry.content, err = os.ReadFile(path)
	return entry, err
}

func (p platform) programs(version string) ([]file, error) {
	dir, err := os.MkdirTemp("", "skillgate-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if _, err := p.run("go", "build", "-trimpath", "-ldflags", "-s -w -X "+versionSymbol+"="+version, "-o", dir, "./cmd/..."); err != nil {
		return nil, err
	}
	built, err := os.ReadDir(dir)
	programs := make([]file, len(built))
	for i := 0; i < len(built) && err == nil; i++ {
		programs[i], err = readFile(filepath.Join(dir, built[i].Name()), built[i].Name())
		programs[i].mode = 0o755
	}
	return programs, err
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// notices joins the licences of the modules that the programs link, as those licences ask.
func (p platform) notices() (text []byte, err error) {
	listed, err := p.run("go", "list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}`, "./cmd/...")
	if err != nil {
		return nil, err
	}
	goRoot, err := p.run("go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listed + "Go " + goRoot))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.Type().IsRegular() && noticeName.MatchString(entry.Name()) {
				notice, err := os.ReadFile(filepath.Join(dir, entry.Name()))
				if err != nil {
					return nil, err
				}
				text = fmt.Appendf(text, "===== %s: %s =====\n\n%s\n", module, entry.Name(), notice)
			}
		}
	}
	return text, nil
}
