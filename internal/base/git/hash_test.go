package git

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"
)

func TestHashingWithoutGitGivesWhatGitWould(t *testing.T) {
	const upper = "[filter \"upper\"]\nclean = tr a-z A-Z\n"
	for name, c := range map[string]struct {
		init, setting string
		files         map[string]string
		needsGit      bool
	}{
		"plain":                  {},
		"SHA-256":                {init: "--object-format=sha256"},
		"no run bits":            {setting: "core.fileMode false"},
		"run bits in a word":     {setting: "core.fileMode off", needsGit: true},
		"line ends without a CR": {setting: "core.autocrlf true", files: map[string]string{".gitattributes": "* text eol=crlf ident"}},
		"line ends":              {setting: "core.autocrlf true", files: map[string]string{"src/a": "a\r\n"}, needsGit: true},
		"ident":                  {files: map[string]string{".gitattributes": "* ident", "src/a": "$Id: 1 $\n"}, needsGit: true},
		"an encoding":            {files: map[string]string{"src/.gitattributes": "a working-tree-encoding=ISO-8859-1", "src/a": "\xe9\n"}, needsGit: true},
		"a filter":               {files: map[string]string{".gitattributes": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter in info":       {files: map[string]string{".git/info/attributes": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter of the user":   {files: map[string]string{"../.config/git/attributes": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter elsewhere":     {setting: "core.attributesFile ~/mine", files: map[string]string{"../mine": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a filter past a link":   {setting: "core.attributesFile ~/link/../mine", files: map[string]string{"mine": "* filter=upper", "../.gitconfig": upper}, needsGit: true},
		"a format of the user":   {files: map[string]string{"../.gitconfig": "[extensions]\nobjectFormat = sha256"}},
		"a filter beside":        {files: map[string]string{"media/.gitattributes": "* filter=upper", "../.gitconfig": upper}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t, strings.Fields(c.init)...)
			for name, text := range map[string]string{"empty": "", "binary": "\x00\xff", "new.sh": "b\n", "old.sh": "c\n", "was.sh": "d\n"} {
				s.write(name, text)
			}
			s.git("add", "--chmod=+x", "was.sh")
			s.git("add", "old.sh")
			if err := errors.Join(os.Chmod(s.top+"/new.sh", 0o700), os.Chmod(s.top+"/old.sh", 0o700)); err != nil {
				t.Fatal(err)
			}
			for name, text := range c.files {
				s.write(name, text)
			}
			if c.setting != "" {
				s.git(strings.Fields("config " + c.setting)...)
			}
			r := s.open()
			status, err := r.Status(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			files := append([]Entry{{Path: "src/a"}, {Path: "empty"}, {Path: "binary"}, {Path: "new.sh"}}, status.Index...)
			got, err := r.Hash(t.Context(), files)
			want, gitErr := r.hashInScratchIndex(t.Context(), files)
			if err != nil || gitErr != nil || len(want) != 6 || !maps.Equal(got, want) {
				t.Errorf("got %v (%v), and from git %v (%v)", got, err, want, gitErr)
			}
			if _, isPlain := r.hashPlain(t.Context(), files); isPlain == c.needsGit {
				t.Errorf("without git: %v", isPlain)
			}
		})
	}
}
