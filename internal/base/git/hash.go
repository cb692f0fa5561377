package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Hash gives the versions that `git add` would record for files of the work tree, and stores no object.
// Each entry holds what the index has now, on which the line ends and the run bit can depend.
func (r *Repository) Hash(ctx context.Context, files []Entry) (map[string]Version, error) {
	if len(files) == 0 {
		return map[string]Version{}, nil
	}
	hashed, isPlain := r.hashPlain(ctx, files)
	if isPlain {
		return hashed, nil
	}
	return r.hashInScratchIndex(ctx, files)
}

func (r *Repository) hashInScratchIndex(ctx context.Context, files []Entry) (map[string]Version, error) {
	dir, err := os.MkdirTemp("", "skillgate-index")
	if err != nil {
		return nil, errors.New(err.Error())
	}
	defer os.RemoveAll(dir)
	scratch := *r
	scratch.environment = append(slices.Clip(r.environment), "GIT_INDEX_FILE="+filepath.Join(dir, "index"))
	var known, names bytes.Buffer
	for _, file := range files {
		names.WriteString(file.Path + "\x00")
		if file.Mode != "" {
			fmt.Fprintf(&known, "%s %s\t%s\x00", file.Mode, file.ID, file.Path)
		}
	}
	// With ignoreStat, or in a sparse checkout, git would take the entries' word for the files.
	scratch.options = append(slices.Clip(r.options), "-c", "core.ignoreStat=false", "-c", "core.sparseCheckout=false")
	if known.Len() > 0 {
		if _, err := scratch.run(ctx, known.Bytes(), "update-index", "-z", "--index-info"); err != nil {
			return nil, err
		}
	}
	if _, err := scratch.run(ctx, names.Bytes(), "update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin"); err != nil {
		return nil, err
	}
	hashed := map[string]Version{}
	output, err := scratch.run(ctx, nil, "ls-files", "-z", "--stage")
	for _, line := range records(output) {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		hashed[path] = Version{fields[0], fields[1]}
	}
	return hashed, err
}
