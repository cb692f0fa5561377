//go:build unix

package cli

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

func TestServeListensOnLoopbackWithAPrivateTokenAndStopsCleanly(t *testing.T) {
	home := t.TempDir()
	command := exec.CommandContext(t.Context(), "skillgate", "serve", "--listen", "0")
	command.Dir, command.Env, command.Stderr = home, []string{"HOME=" + home, "SKILLGATE_HOME=" + home}, os.Stderr
	stdout, err := command.StdoutPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	tokenFile := filepath.Join(home, "http-token")
	token, _ := os.ReadFile(tokenFile)
	info, err := os.Stat(tokenFile)
	if err != nil || info.Mode().Perm() != 0o600 || !strings.HasPrefix(line, "Listening on http://127.0.0.1:") || strings.Contains(line, string(token)) {
		t.Fatalf("it said %q; the token's file: %v, %v", line, info, err)
	}
	request, _ := http.NewRequest("POST", strings.Fields(line)[2]+"/v1/decide", strings.NewReader(`{"event": "prompt", "session": "s", "cwd": "`+home+`"}`))
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), `"effect":"allow"`) {
		t.Errorf("got %s", body)
	}
	if err := errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait()); err != nil {
		t.Errorf("stopping: %v", err)
	}
}

func TestTheTokenComesFromTheFileAndThenTheVariable(t *testing.T) {
	file, variables := filepath.Join(t.TempDir(), "token"), settings.Variables{"SKILLGATE_TOKEN": "variable"}
	if _, _, err := httpToken(file, variables); err == nil {
		t.Error("a missing file was passed over")
	}
	if err := os.WriteFile(file, []byte("\xff\xfef\x00i\x00l\x00e\x00\r\x00\n\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{file: "file", "": "variable"} {
		if got, _, err := httpToken(file, variables); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
