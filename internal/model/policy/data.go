package policy

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The folders of a layer that only tests and stock OPA read.
const (
	// LibraryFolder holds a copy of the Rego library.
	LibraryFolder  = "skillgate"
	FixturesFolder = "fixtures"
)

// DataName is the usual name of a data document.
const DataName = "data.json"

var dataNames = []string{DataName, "data.yaml", "data.yml"}

// maxFolders bounds the search for data, which every decision makes, and which links may lead in a circle.
const maxFolders = 256

// IsDataFile reports whether a file has a name that OPA takes for a bundle's data.
func IsDataFile(name string) bool {
	return slices.Contains(dataNames, path.Base(name))
}

// dataUse matches each way to reach into `data`. A rule that takes all of it would depend on itself, and does not compile.
var dataUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`data(?:\.\w+|\[|\s+as\b)`) })

// mayReadData is false where no module can refer to data of the layer's own. That spares most layers the search.
func (s Source) mayReadData() bool {
	for name, content := range s {
		if !strings.HasSuffix(name, ".rego") {
			continue
		}
		for _, use := range dataUse().FindAll(Text(content), -1) {
			if string(use) != "data.skillgate" {
				return true
			}
		}
	}
	return false
}

// Data gives the data documents in a layer's folder and below, by their paths, whether or not its Rego reads them.
func (f Folder) Data() (Source, error) {
	names, err := f.Files(".")
	if err != nil {
		return nil, err
	}
	data, size := Source{}, 0
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !IsDataFile(name) }) {
		data[name], err = f.Read(name)
		if err != nil {
			return nil, err
		}
		size += len(data[name])
		if size > MaxFileBytes {
			return nil, fmt.Errorf("with %s, the layer's data is larger than the limit of %d bytes", name, MaxFileBytes)
		}
	}
	return data, nil
}

// Files lists the files in one of the layer's folders and below.
func (f Folder) Files(start string) (names []string, err error) {
	err = f.walk(start, func(entry folderEntry) {
		if !entry.isFolder {
			names = append(names, entry.name)
		}
	})
	return names, err
}

// Links lists the paths that may be part of the layer and that a symbolic link leads elsewhere. Some may not exist yet.
func (f Folder) Links() (names []string) {
	// A folder that cannot be listed loads no data.
	_ = f.walk(".", func(entry folderEntry) {
		switch {
		case !entry.isLinked:
		case entry.isFolder:
			for _, data := range dataNames {
				names = append(names, path.Join(entry.name, data))
			}
		case IsDataFile(entry.name), entry.name == path.Base(entry.name) && belongsToLayer(entry.name):
			names = append(names, entry.name)
		}
	})
	return names
}

type folderEntry struct {
	name     string
	isFolder bool
	// isLinked says that it is a symbolic link, or lies behind one.
	isLinked bool
}

// walk follows links. It leaves out what is hidden, and from the top it does not enter the folders that are only for tests.
func (f Folder) walk(start string, visit func(folderEntry)) error {
	folders := []folderEntry{{name: start}}
	for i := 0; i < len(folders); i++ {
		if i == maxFolders {
			return fmt.Errorf("the layer has more than %d folders, such as %s", maxFolders, folders[i].name)
		}
		entries, err := fs.ReadDir(f.files, folders[i].name)
		if err != nil {
			return err
		}
		for _, listed := range entries {
			entry := f.describe(folders[i], listed)
			if listed.Name()[0] == '.' || entry.name == LibraryFolder || entry.name == FixturesFolder {
				continue
			}
			visit(entry)
			if entry.isFolder {
				folders = append(folders, entry)
			}
		}
	}
	return nil
}

func (f Folder) describe(parent folderEntry, listed fs.DirEntry) folderEntry {
	name := path.Join(parent.name, listed.Name())
	if listed.Type()&fs.ModeSymlink == 0 {
		return folderEntry{name, listed.IsDir(), parent.isLinked}
	}
	target, err := fs.Stat(f.files, name)
	return folderEntry{name, err == nil && target.IsDir(), true}
}
