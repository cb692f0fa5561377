package httpapi

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// start serves until stop is called, which gives Serve's result.
func start(t *testing.T, options Options) (url string, stop func() error) {
	options.Address, options.Token = "0", token
	server, err := Listen(options)
	check(t, err)
	engine, _ := newEngine(t)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, engine) }()
	return server.URL, func() error { cancel(); return <-served }
}

func post(ctx context.Context, t *testing.T, client *http.Client, url string, body io.Reader) string {
	request, err := http.NewRequestWithContext(ctx, "POST", url+"/v1/decide", body)
	check(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Expect": {"100-continue"}}
	response, err := client.Do(request)
	check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	return string(text)
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"8181": "127.0.0.1:8181", ":8181": "127.0.0.1:8181", "[::1]:8181": "[::1]:8181", "0.0.0.0:8181": "needs TLS", "[::]:8181": "needs TLS",
		"192.0.2.1:8181": "needs TLS", "": "not PORT", "localhost": "not PORT", "http://127.0.0.1:8181": "not PORT", "99999": "invalid port",
	} {
		resolved, err := Options{Address: address}.resolve()
		got := resolved.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", address, got, want)
		}
	}
	if _, err := (Options{Address: "0.0.0.0:8181", CertFile: "cert.pem"}).resolve(); err != nil {
		t.Errorf("with TLS: %v", err)
	}
}

func TestListenRefusesWeakOptions(t *testing.T) {
	for options, want := range map[Options]string{
		{}: "token", {Token: "short"}: "token", {Token: token + "\nsecond line"}: "token", {Token: token, CertFile: "cert.pem"}: "both",
		{Token: token, CertFile: "absent", KeyFile: "absent"}: "absent", {Token: token, CertFile: "api.go", KeyFile: "api.go"}: "not a certificate",
	} {
		options.Address = "0"
		if _, err := Listen(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", options, err, want)
		}
	}
}

func TestTLS(t *testing.T) {
	// This server only lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	check(t, os.WriteFile(file, both, 0o600))
	url, stop := start(t, Options{CertFile: file, KeyFile: file})
	if got := post(t.Context(), t, lender.Client(), url, strings.NewReader(shellEvent(t, "ls"))); !strings.HasPrefix(url, "https://127.0.0.1:") || !strings.Contains(got, `"allow"`) {
		t.Errorf("%s gave %s", url, got)
	}
	check(t, stop())
}

func TestShutdownFinishesARequestUnderWay(t *testing.T) {
	url, stop := start(t, Options{})
	event, stopped := shellEvent(t, "ls"), make(chan error, 1)
	body, rest := io.Pipe()
	// The server says "continue" once the handler reads. The event is sent only when the socket has closed.
	trace := &httptrace.ClientTrace{Got100Continue: func() {
		go func() { stopped <- stop() }()
		go func() {
			for ; ; time.Sleep(time.Millisecond) {
				conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
				if err != nil {
					_, err = io.WriteString(rest, event)
					rest.CloseWithError(err)
					return
				}
				conn.Close()
			}
		}()
	}}
	if got := post(httptrace.WithClientTrace(t.Context(), trace), t, http.DefaultClient, url, body); !strings.Contains(got, `"allow"`) {
		t.Errorf("got %s", got)
	}
	check(t, <-stopped)
}

func TestThePythonAgent(t *testing.T) {
	if exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 10))").Run() != nil && os.Getenv("SKILLGATE_TEST_PYTHON") == "" {
		t.Skip("Python 3.10 is not installed")
	}
	const example = "../../../examples/python-agent"
	url, stop := start(t, Options{})
	run := func(token, report string) (output string, published bool) {
		project := t.TempDir()
		check(t, os.CopyFS(project, os.DirFS(example+"/project")))
		check(t, os.WriteFile(filepath.Join(project, "report.txt"), []byte(report), 0o644))
		agent := exec.Command("python3", "-B", example+"/agent.py", project)
		agent.Env = append(os.Environ(), "SKILLGATE_URL="+url, "SKILLGATE_TOKEN="+token)
		text, _ := agent.CombinedOutput() // What it did is the test.
		_, err := os.Stat(filepath.Join(project, "published.txt"))
		return string(text), err == nil
	}
	for _, c := range []struct {
		name, token, report, refusal string
		refusals                     int
	}{
		{"the check passes", token, "Total: 3", "Not run. rule.checked", 1},
		{"the check fails", token, "unfinished", "Not run. rule.checked", 2},
		{"the token is wrong", "wrong", "Total: 3", "Not run. skillgate gave no decision", 3},
	} {
		if output, published := run(c.token, c.report); strings.Count(output, c.refusal) != c.refusals || published != (c.refusals == 1) {
			t.Errorf("%s: published is %v after\n%s", c.name, published, output)
		}
	}
	check(t, stop())
}
