// Package textfile reads the files that people write, however their editor saved them, and never blocks on one.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The reasons, besides the system's, why a file is not read.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("larger than the limit")
)

// Open opens a regular file. A FIFO or a device gives ErrNotRegular instead of a wait.
func Open(path string) (*os.File, fs.FileInfo, error) {
	if info, err := os.Stat(path); err == nil && refusal(info) != nil {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: refusal(info)}
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// ReadBytes gives the content of a regular file of at most limit bytes.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content bytes.Buffer
	if info.Size() <= limit {
		content.Grow(int(info.Size()) + bytes.MinRead)
		if _, err := content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
			return nil, err
		}
	}
	if max(info.Size(), int64(content.Len())) > limit {
		return nil, fmt.Errorf("%s is %w of %d bytes", path, ErrTooLarge, limit)
	}
	return content.Bytes(), nil
}

// Read is ReadBytes followed by Decode.
func Read(path string, limit int64) (string, error) {
	content, err := ReadBytes(path, limit)
	return string(Decode(content)), err
}

// IsAbsent reports whether err says that there is no such file.
func IsAbsent(err error) bool {
	// Windows refuses a name that no file can have, such as one with a *.
	const invalidName = syscall.Errno(123)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (runtime.GOOS == "windows" && errors.Is(err, invalidName))
}

// Decode goes by a byte order mark, and drops it: UTF-16, as PowerShell writes it, becomes UTF-8. Without one the bytes stay as they are.
func Decode(content []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // Its decoders replace what they cannot read.
	return decoded
}

// DecodeStream is Decode for a stream.
func DecodeStream(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ErrZeroByte is what a reader of JSON or Rego says of text that holds one, where its parser would only point at the byte.
var ErrZeroByte = errors.New("it contains zero bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
