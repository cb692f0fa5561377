package bundles

import (
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

// ReadSecret reads a file with a shared secret. `opa` signs with a file's every byte, or with a word that has no line end, so both are given.
func ReadSecret(path string) ([]signed.Key, error) {
	content, err := textfile.ReadBytes(path, maxKeyBytes)
	if err != nil {
		return nil, err
	}
	word := strings.TrimSpace(string(textfile.Decode(content)))
	if word == "" || firstKey(word) != nil {
		return nil, errors.New(path + " does not hold a shared secret; give a public key with --key")
	}
	return []signed.Key{{Text: string(content), IsSecret: true}, {Text: word, IsSecret: true}}, nil
}

// keyFor derives a pair of keys from a shared secret. Whoever can read a secret can sign with it,
// so a bundle is signed anew with this pair, and only the public key is installed.
func keyFor(secret signed.Key) (*PrivateKey, error) {
	seed := sha256.Sum256([]byte("skillgate bundle key\x00" + secret.Text))
	return newPrivateKey(ed25519.NewKeyFromSeed(seed[:]))
}

// publicKeys gives the keys with which an installed bundle may be signed.
func publicKeys(keys []signed.Key) (public []signed.Key) {
	for _, key := range keys {
		if !key.IsSecret {
			public = append(public, key)
		} else if derived, err := keyFor(key); err == nil {
			public = append(public, derived.public.Key)
		}
	}
	return public
}

// withoutSecret gives a bundle that a public key verifies.
func withoutSecret(bundle *signed.Bundle, revision Revision) (*signed.Bundle, error) {
	if !bundle.Key.IsSecret {
		return bundle, nil
	}
	key, err := keyFor(bundle.Key)
	if err != nil {
		return nil, err
	}
	archive, err := Build(bundle.Layer, revision, key)
	if err != nil {
		return nil, err
	}
	return signed.Read(archive, key.public.Key)
}
