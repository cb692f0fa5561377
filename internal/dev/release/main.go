// Release builds the release archives and their checksums. Run it at the root of a checkout:
//
//	go run ./internal/dev/release v1.2.3
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	allPlatforms  = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
	versionSymbol = "github.com/skillgate-dev/skillgate/internal/base/version.release"
)

var versionForm = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func main() {
	out := flag.String("out", "dist", "the `folder` to write to")
	platforms := flag.String("platforms", allPlatforms, "a `list` of OS/ARCH, with commas")
	flag.Parse()
	err := errors.New("give one version, such as v1.2.3, after any flags")
	if flag.NArg() == 1 && versionForm.MatchString(flag.Arg(0)) {
		err = release(flag.Arg(0), strings.Split(*platforms, ","), *out)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version string, platforms []string, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, text := range platforms {
		var target platform
		target.os, target.arch, _ = strings.Cut(text, "/")
		if target.os == "" || target.arch == "" {
			return fmt.Errorf("the platform %q is not OS/ARCH", text)
		}
		files, err := target.contents(version)
		if err != nil {
			return err
		}
		folder := strings.Join([]string{"skillgate", version, target.os, target.arch}, "-")
		name, pack := folder+".tar.gz", packTar
		if target.os == "windows" {
			name, pack = folder+".zip", packZip
		}
		archive, err := pack(folder, files)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o644)
		}
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

type platform struct{ os, arch string }

// run gives the output of a program in the environment of a build for the platform.
func (p platform) run(program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s for %s/%s: %w", program, args[0], p.os, p.arch, err)
	}
	return string(output), nil
}
