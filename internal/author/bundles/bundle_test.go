package bundles

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

const module = `package skillgate.rules.mine

import data.skillgate.lib.finding

findings contains finding.deny("mine", "No.", "Stop.") if input.tool.command == "x"
`

var layer = policy.Source{policy.FileName: []byte(`{"version": 1, "mode": "enforce"}`), "mine.rego": []byte(module)}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func write(t testing.TB, name string, content string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func newKey() *PrivateKey {
	return must(newPrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
}

func build(source policy.Source, revision string, key *PrivateKey) []byte {
	return must(Build(source, must(ParseRevision(revision)), key))
}

func readLayer(archive []byte, trusted ...*PublicKey) (policy.Source, error) {
	var keys []signed.Key
	for _, key := range trusted {
		keys = append(keys, key.Key)
	}
	read, err := signed.Read(archive, keys...)
	if err != nil {
		return nil, err
	}
	return read.Layer, nil
}

// repack edits a bundle's files.
func repack(t testing.TB, archive []byte, edit func(files map[string]string)) []byte {
	files, reader := map[string]string{}, tar.NewReader(must(gzip.NewReader(bytes.NewReader(archive))))
	for header, err := reader.Next(); err == nil; header, err = reader.Next() {
		files[header.Name] = string(must(io.ReadAll(reader)))
	}
	edit(files)
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipped)
	for name, content := range files {
		check(t, writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644}))
		must(io.WriteString(writer, content))
	}
	check(t, errors.Join(writer.Close(), zipped.Close()))
	return packed.Bytes()
}

func TestALayerSurvivesTheTrip(t *testing.T) {
	key := newKey()
	for _, values := range []string{
		`[1.0, 1e3, 0.1, 1E-7, -0.0, 1800000, 21474836480, 9007199254740991, 1e21]`,
		`["<&>", "中文 😀", "\ud83d\ude00", "\u0000\u2028\t", "a\/b", "yes", "null", "1.0", "2026-01-31", "~", " a  b "]`,
		`["a\u0085b", "\u007f", "\u0090", "\ufeff", "\uffff"]`,
		`{"<<": {"a": 1}, "1": null, "y": true}`,
	} {
		source := policy.Source{policy.FileName: []byte("\uFEFF// note\r\n{\"x\": " + values + ",} // end"), "mine.rego": []byte("\uFEFF" + module)}
		archive, err := Build(source, must(ParseRevision("7+abc")), key)
		if err != nil {
			t.Errorf("%s: %v", values, err)
			continue
		}
		read := must(readLayer(archive, key.public))
		var got, want any
		check(t, errors.Join(json.Unmarshal(read[policy.FileName], &got), json.Unmarshal([]byte(`{"x": `+values+`}`), &want)))
		if !reflect.DeepEqual(got, want) || len(read) != 3 || string(read["mine.rego"]) != module || read.Revision() != "7+abc" {
			t.Errorf("%s came back as %s", values, read)
		}
	}
}

func TestDataSurvivesTheTripAndStopsTheFirstRelease(t *testing.T) {
	key := newKey()
	source := policy.Source{
		"mine.rego":     []byte(module + "\nlimit := data.a.b\n"),
		"a/data.yaml":   []byte("\uFEFFb: [9007199254740993, <&>]\r\n"),
		policy.DataName: []byte(`{"c": 1.0}`),
	}
	archive := build(source, "1", key)
	read := must(readLayer(archive, key.public))
	if len(read) != 3 || string(read[policy.DataName]) != `{"a":{"b":[9007199254740993,"\u003c\u0026\u003e"]},"c":1.0}` {
		t.Errorf("it came back as %s", read)
	}
	stopsIt := func(archive []byte) (stops bool) {
		repack(t, archive, func(files map[string]string) { stops = files["/"+signed.NewerModuleName] != "" })
		return stops
	}
	if !stopsIt(archive) || stopsIt(build(layer, "1", key)) {
		t.Error("only a layer with data should be refused by the first release")
	}
}

func TestReadRefuses(t *testing.T) {
	key, other := newKey(), newKey()
	good := build(layer, "2", key)
	edited := func(name, old, replacement string) []byte {
		return repack(t, good, func(files map[string]string) { files[name] = strings.Replace(files[name], old, replacement, 1) })
	}
	without := func(name string) []byte {
		return repack(t, good, func(files map[string]string) { delete(files, name) })
	}
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"unsigned":         {without("/.signatures.json"), "missing .signatures.json"},
		"another key":      {build(layer, "2", other), "failed to verify"},
		"edited policy":    {edited("/data.json", "enforce", "observe"), "digest mismatch"},
		"edited module":    {edited("/mine.rego", "deny", "warn"), "digest mismatch"},
		"edited revision":  {edited("/.manifest", `"2"`, `"3"`), "digest mismatch"},
		"added module":     {edited("/more.rego", "", module), "not included"},
		"removed module":   {without("/mine.rego"), "not found"},
		"delta":            {edited("/patch.json", "", `{"data": [{"op": "remove", "path": "/skillgate"}]}`), "delta"},
		"cut short":        {good[:len(good)-4], "damaged"},
		"a web page":       {[]byte("<html>"), "not a .tar.gz"},
		"too big unpacked": {edited("/padding", "", strings.Repeat(" ", signed.MaxBytes)), "limit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readLayer(c.archive, key.public)
			wantError(t, err, c.want)
		})
	}
	must(readLayer(repack(t, good, func(map[string]string) {}), other.public, key.public, other.public))
	_, err := Build(policy.Source{}, must(ParseRevision("1")), key)
	wantError(t, err, "holds no layer")
	_, err = Build(policy.Source{"a/mine.rego": []byte(module), "b/mine.rego": []byte(module)}, must(ParseRevision("1")), key)
	wantError(t, err, "two of its modules")
}

func FuzzOnlyTheSignedLayerIsRead(f *testing.F) {
	key := newKey()
	good := build(layer, "2", key)
	want := must(readLayer(good, key.public))
	for _, name := range []string{"/data.json", "data.json", "/data.yaml", "/.manifest", "/x/.manifest", "/.signatures.json", "/../a.rego", "/policy.json"} {
		f.Add(name, `{"skillgate": {"policy": {"version": 1}}}`)
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		if strings.ContainsRune(name, 0) || strings.HasSuffix(name, "/") {
			t.Skip("tar cannot hold such a file")
		}
		got, err := readLayer(repack(t, good, func(files map[string]string) { files[name] = content }), key.public)
		if err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("read %s", got)
		}
	})
}

func TestKeys(t *testing.T) {
	_, edwards, err := ed25519.GenerateKey(nil)
	check(t, err)
	for _, signer := range []crypto.Signer{edwards, must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), must(rsa.GenerateKey(rand.Reader, minRSABits))} {
		key := must(newPrivateKey(signer))
		private, public := write(t, "a.key", key.pem), write(t, "a.pub", "\uFEFF  "+strings.ReplaceAll(key.public.Text, "\n", " \r\n  "))
		must(readLayer(build(layer, "1", must(ReadPrivateKey(private))), must(ReadPublicKey(public))))
		_, err = ReadPublicKey(private)
		wantError(t, err, "it is a private key")
		_, err = ReadPrivateKey(public)
		wantError(t, err, "it is a public key")
	}
	_, err = ReadPublicKey(write(t, "a.pub", "ssh-ed25519 AAAA"))
	wantError(t, err, "PEM")
	_, err = newPrivateKey(must(rsa.GenerateKey(rand.Reader, 1024)))
	wantError(t, err, "at least 2048 bits")
}

func needOPA(t *testing.T) {
	if _, err := exec.LookPath("opa"); err != nil && os.Getenv("SKILLGATE_TEST_OPA") == "" {
		t.Skip("opa is not installed")
	}
}

func TestStockOPA(t *testing.T) {
	needOPA(t)
	privateText, publicText, err := NewKeyPair()
	check(t, err)
	private, public := write(t, "team.key", privateText), write(t, "team.pub", publicText)
	opa := func(args ...string) (string, error) {
		output, err := exec.Command("opa", args...).CombinedOutput()
		return string(output), err
	}
	archive := build(layer, "42", must(ReadPrivateKey(private)))
	ours, theirs := write(t, "ours.tar.gz", string(archive)), filepath.Join(t.TempDir(), "theirs.tar.gz")
	if output, err := opa("inspect", ours); err != nil || !strings.Contains(output, "42") || !strings.Contains(output, "data.skillgate.rules.mine") {
		t.Errorf("opa inspect: %v\n%s", err, output)
	}
	if output, err := opa("build", "-b", ours, "--verification-key", public, "--signing-key", private, "-r", "43", "-o", theirs); err != nil {
		t.Fatalf("opa build: %v\n%s", err, output)
	}
	tampered := write(t, "tampered.tar.gz", string(repack(t, archive, func(files map[string]string) { files["/mine.rego"] += "\n" })))
	if output, err := opa("build", "-b", tampered, "--verification-key", public, "-o", tampered+".out"); err == nil || !strings.Contains(output, "digest mismatch") {
		t.Errorf("opa took a tampered bundle: %v\n%s", err, output)
	}
	if read := must(readLayer(must(os.ReadFile(theirs)), must(ReadPublicKey(public)))); read.Revision() != "43" || read["mine.rego"] == nil {
		t.Errorf("opa's own bundle was read as %s", read)
	}
}
