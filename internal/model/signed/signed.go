// Package signed reads a policy layer from a signed OPA bundle, and from the files in which a pull keeps one.
package signed

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// MaxBytes limits a bundle, both as it is sent and unpacked.
const MaxBytes = 8 << 20

// KeyID is the one that `opa` uses unless it is told another.
const KeyID = "default"

// NewerModuleName is that of a module which makes the first release refuse a layer. It is no part of the layer.
const NewerModuleName = "needs-newer-skillgate.rego"

// Data is skillgate's part of a bundle's data document: policy.json is at data.skillgate.policy. The rest is the layer's own.
type Data struct {
	Skillgate struct {
		Policy json.RawMessage `json:"policy,omitempty"`
	} `json:"skillgate"`
}

// Key verifies bundles.
type Key struct {
	// Text is a public key in PEM form, or a shared secret.
	Text     string
	IsSecret bool
}

// Bundle is one whose signature holds.
type Bundle struct {
	Layer   policy.Source
	Archive []byte
	Key     Key
	// Scope is the signature's claim of that name.
	Scope string
}

// Read gives the bundle in an archive that one of the keys has signed.
func Read(archive []byte, keys ...Key) (*Bundle, error) {
	signatures, err := scan(archive)
	if err != nil {
		return nil, err
	}
	stated := statedBy(signatures)
	err = fmt.Errorf("it is signed with %s, which needs a public key", stated.Alg)
	if stated.usesSecret() {
		err = fmt.Errorf("it is signed with %s, which needs a shared secret: give --secret", stated.Alg)
	}
	for _, key := range keys {
		// Anyone could sign with a public key that is taken for a secret.
		if key.IsSecret != stated.usesSecret() && stated.Alg != "" {
			continue
		}
		var read bundle.Bundle
		trusted := map[string]*bundle.KeyConfig{KeyID: {Key: key.Text, Algorithm: stated.Alg}}
		read, err = bundle.NewReader(bytes.NewReader(archive)).WithBundleVerificationConfig(bundle.NewVerificationConfig(trusted, KeyID, stated.Scope, nil)).Read()
		if err == nil {
			layer, err := layerOf(read)
			return &Bundle{Layer: layer, Archive: archive, Key: key, Scope: stated.Scope}, err
		}
	}
	return nil, fmt.Errorf("it does not verify with a trusted key: %w", err)
}

// statement is what a signature says of itself. OPA has to be told both, and then checks them.
type statement struct{ Alg, Scope string }

func (s statement) usesSecret() bool { return strings.HasPrefix(s.Alg, "HS") }

func statedBy(signatures bundle.SignaturesConfig) statement {
	var header, claims statement
	parts := strings.Split(strings.Join(signatures.Signatures, "."), ".")
	for i, into := range []*statement{&header, &claims}[:min(2, len(parts))] {
		text, _ := base64.RawURLEncoding.DecodeString(parts[i]) // What does not decode does not verify.
		_ = json.Unmarshal(text, into)
	}
	return statement{header.Alg, claims.Scope}
}

func layerOf(read bundle.Bundle) (policy.Source, error) {
	source := policy.Source{}
	for _, module := range read.Modules {
		if module.Parsed.Package.Path.HasPrefix(ast.MustParseRef("data.skillgate.lib")) {
			continue // Each machine uses the library of its own release.
		}
		// A layer has no folders, and `opa build` names each module by its path on the builder's disk.
		name := path.Base(module.Path)
		if source[name] != nil {
			return nil, fmt.Errorf("two of its modules are named %s", name)
		}
		if policy.IsLayerFile(name) && name != NewerModuleName {
			source[name] = module.Raw
		}
	}
	var d Data
	encoded, err := json.Marshal(read.Data)
	if err == nil {
		err = json.Unmarshal(encoded, &d)
	}
	if err == nil && d.Skillgate.Policy != nil {
		source[policy.FileName] = d.Skillgate.Policy
	}
	if err != nil || len(source) == 0 {
		return nil, errors.New("it holds no layer: neither data.skillgate.policy nor a Rego module")
	}
	delete(read.Data, "skillgate")
	if len(read.Data) > 0 {
		source[policy.DataName], err = json.Marshal(read.Data)
		if err != nil {
			return nil, err
		}
	}
	source[policy.ManifestName], err = json.Marshal(bundle.Manifest{Revision: read.Manifest.Revision})
	return source, err
}

// scan gives the archive's signatures. It also bounds the memory that OPA's reader takes, which unpacks everything before it looks at them.
func scan(archive []byte) (signatures bundle.SignaturesConfig, err error) {
	unpacked, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return signatures, errors.New("it is not a .tar.gz file")
	}
	limited := &io.LimitedReader{R: unpacked, N: MaxBytes + 1}
	files, total := tar.NewReader(limited), int64(0)
	for err == nil {
		var header *tar.Header
		header, err = files.Next()
		if err == nil {
			total += min(max(header.Size, 0), MaxBytes+1)
		}
		if err == nil && bundle.IsSignaturesFile(header.Name) {
			_ = json.NewDecoder(files).Decode(&signatures) // OPA's reader says what is wrong with them.
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, limited) // The checksum comes last.
	}
	if limited.N == 0 || total > MaxBytes {
		return signatures, fmt.Errorf("it unpacks to more than the limit of %d bytes", MaxBytes)
	}
	if err != nil {
		return signatures, fmt.Errorf("its archive is damaged: %w", err)
	}
	return signatures, nil
}
