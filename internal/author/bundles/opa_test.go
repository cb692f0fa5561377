package bundles

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

// signWithOPA gives a bundle of the test's layer whose signature `opa sign` has made.
func signWithOPA(t *testing.T, flags ...string) []byte {
	dir := t.TempDir()
	unsigned := map[string]string{".manifest": `{"revision": "5"}`, "data.json": `{"skillgate": {"policy": {"version": 2}}}`, "mine.rego": module}
	for name, content := range unsigned {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	command := exec.Command("opa", append([]string{"sign", "--bundle", "."}, flags...)...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("opa sign: %v\n%s", err, output)
	}
	return repack(t, build(layer, "1", newKey()), func(files map[string]string) {
		clear(files)
		for _, entry := range must(os.ReadDir(dir)) {
			files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
		}
	})
}

func TestStockOPASignsInEveryWay(t *testing.T) {
	needOPA(t)
	_, edwards, err := ed25519.GenerateKey(nil)
	check(t, err)
	onCurve := func(curve elliptic.Curve) crypto.Signer { return must(ecdsa.GenerateKey(curve, rand.Reader)) }
	claims := write(t, "claims.json", `{"scope": "fleet", "keyid": "other", "iss": "ci", "iat": 1700000000, "exp": 1700000001, "aud": ["a"], "ticket": {"id": 7}}`)
	for algorithms, signer := range map[string]crypto.Signer{
		"RS256 RS384 RS512 PS256 PS384 PS512": must(rsa.GenerateKey(rand.Reader, minRSABits)),
		"ES256":                               onCurve(elliptic.P256()), "ES384": onCurve(elliptic.P384()), "ES512": onCurve(elliptic.P521()),
		"EdDSA": edwards, "HS256 HS384 HS512": nil,
	} {
		signing, trusted := "a secret that is long enough for any of them, also for the one with 512 bits", []signed.Key{newKey().public.Key}
		if signer == nil {
			trusted = append(trusted, must(ReadSecret(write(t, "secret", signing+"\n")))...)
		} else {
			key := must(newPrivateKey(signer))
			signing, trusted = write(t, "team.key", key.pem), append(trusted, key.public.Key)
		}
		for algorithm := range strings.FieldsSeq(algorithms) {
			for scope, more := range map[string][]string{"": nil, "fleet": {"--claims-file", claims}} {
				t.Run(algorithm+"/"+scope, func(t *testing.T) {
					archive := signWithOPA(t, append(more, "--signing-alg", algorithm, "--signing-key", signing)...)
					_, err := signed.Read(archive, trusted[0], signed.Key{Text: "another secret", IsSecret: true})
					wantError(t, err, "does not verify")
					read, err := signed.Read(archive, trusted...)
					check(t, err)
					dir := t.TempDir()
					first, again := must(Install(read, dir, trusted)), must(Install(read, dir, trusted))
					loaded := must(load(dir))
					if read.Scope != scope || !first.Changed || again.Changed || loaded.Revision() != "5" || string(loaded["mine.rego"]) != module {
						t.Errorf("the scope %q, %+v, %+v, %s", read.Scope, first, again, loaded)
					}
					if installed := must(policy.FolderAt(dir).Layer()); strings.Contains(string(installed[policy.PulledName])+string(installed[policy.PulledKeyName]), signing) {
						t.Error("the secret is installed")
					}
				})
			}
		}
	}
}

func TestStockOPACannotSignWithAPublicKey(t *testing.T) {
	needOPA(t)
	key := newKey()
	public := write(t, "team.pub", key.public.Text)
	_, err := readLayer(signWithOPA(t, "--signing-alg", "HS256", "--signing-key", public), key.public)
	wantError(t, err, "give --secret")
	_, err = ReadSecret(public)
	wantError(t, err, "does not hold a shared secret")
}

func TestASignatureWithoutAnAlgorithmIsRefused(t *testing.T) {
	key := newKey()
	for _, header := range []string{`{"alg":"none"}`, `{"alg":""}`, `{}`} {
		_, err := readLayer(repack(t, build(layer, "1", key), func(files map[string]string) {
			claims := strings.Split(files["/.signatures.json"], ".")[1]
			files["/.signatures.json"] = `{"signatures": ["` + base64.RawURLEncoding.EncodeToString([]byte(header)) + "." + claims + `."]}`
		}), key.public)
		wantError(t, err, "does not verify")
	}
}
