package textfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Random gives the word in a private file, and first creates the file with a random one if need be.
// Processes that start together all get the same word.
func Random(path string) (string, error) {
	const limit = 4 << 10
	text, err := Read(path, limit)
	if IsAbsent(err) {
		if err = createWhole(path, rand.Text()+"\n"); err == nil || errors.Is(err, fs.ErrExist) {
			text, err = Read(path, limit)
		}
	}
	text = strings.TrimSpace(text)
	if err == nil && text == "" {
		err = fmt.Errorf("%s is empty; remove it", path)
	}
	return text, err
}

// createWhole links a finished file into place: unlike a rename, that fails if another process came first.
func createWhole(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp := path + "." + rand.Text()
	if err := Replace(temp, []byte(text), 0o600); err != nil {
		return err
	}
	return errors.Join(os.Link(temp, path), os.Remove(temp))
}
