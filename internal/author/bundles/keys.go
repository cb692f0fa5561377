package bundles

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

const (
	maxKeyBytes = 64 << 10
	minRSABits  = 2048
)

// PublicKey verifies bundles.
type PublicKey struct {
	signed.Key
	// algorithm is the one with which skillgate signs.
	algorithm string
}

// PrivateKey signs bundles.
type PrivateKey struct {
	pem    string
	public *PublicKey
}

// NewKeyPair gives the PEM text of a new pair of keys. They are RSA, which `opa` takes without further flags.
func NewKeyPair() (private, public string, err error) {
	generated, err := rsa.GenerateKey(rand.Reader, 3072)
	if err != nil {
		return "", "", err
	}
	key, err := newPrivateKey(generated)
	if err != nil {
		return "", "", err
	}
	return key.pem, key.public.Text, nil
}

// ReadPrivateKey reads a PEM file.
func ReadPrivateKey(path string) (*PrivateKey, error) {
	return readKey(path, "an unencrypted private key", func(parsed any) (*PrivateKey, error) {
		if signer, is := parsed.(crypto.Signer); is {
			return newPrivateKey(signer)
		}
		return nil, errors.New("it is a public key; signing needs the private one")
	})
}

// ReadPublicKey reads a PEM file with a public key or a certificate.
func ReadPublicKey(path string) (*PublicKey, error) {
	return readKey(path, "a public key", func(parsed any) (*PublicKey, error) {
		if _, is := parsed.(crypto.Signer); is {
			return nil, errors.New("it is a private key, which belongs only where bundles are built; give the public one")
		}
		return newPublicKey(parsed)
	})
}

func readKey[Key any](path, wanted string, use func(parsed any) (*Key, error)) (*Key, error) {
	text, err := textfile.Read(path, maxKeyBytes)
	if err != nil {
		return nil, err
	}
	parsed := firstKey(text)
	if parsed == nil {
		return nil, fmt.Errorf("%s does not hold %s in PEM form; `skillgate bundle keygen` makes a pair", path, wanted)
	}
	key, err := use(parsed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// firstKey is nil if the text has none. The lines are trimmed, since a key is often pasted into an indented file.
func firstKey(text string) any {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	for block, rest := pem.Decode([]byte(strings.Join(lines, "\n"))); block != nil; block, rest = pem.Decode(rest) {
		if key, err := parseBlock(block); err == nil {
			return key
		}
	}
	return nil
}

func parseBlock(block *pem.Block) (any, error) {
	switch block.Type {
	case "PRIVATE KEY":
		return x509.ParsePKCS8PrivateKey(block.Bytes)
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	case "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(block.Bytes)
	case "CERTIFICATE":
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		return certificate.PublicKey, nil
	}
	return x509.ParsePKIXPublicKey(block.Bytes)
}

func newPrivateKey(signer crypto.Signer) (*PrivateKey, error) {
	public, err := newPublicKey(signer.Public())
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(signer)
	return &PrivateKey{toPEM("PRIVATE KEY", der), public}, err
}

func newPublicKey(key crypto.PublicKey) (*PublicKey, error) {
	algorithm := ""
	switch key := key.(type) {
	case *rsa.PublicKey:
		if key.N.BitLen() >= minRSABits {
			algorithm = "RS256"
		}
	case *ecdsa.PublicKey:
		algorithm = map[elliptic.Curve]string{elliptic.P256(): "ES256", elliptic.P384(): "ES384", elliptic.P521(): "ES512"}[key.Curve]
	case ed25519.PublicKey:
		algorithm = "EdDSA"
	}
	if algorithm == "" {
		return nil, fmt.Errorf("use an RSA key of at least %d bits, an ECDSA key on P-256, P-384 or P-521, or an Ed25519 key", minRSABits)
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	return &PublicKey{signed.Key{Text: toPEM("PUBLIC KEY", der)}, algorithm}, err
}

func toPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
