// Package bundles carries a policy layer between machines as a signed OPA bundle.
package bundles

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/util"
	"github.com/tailscale/hujson"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// MaxBytes limits a bundle, both as it is sent and unpacked.
const MaxBytes = 8 << 20

// keyID is the one that `opa` uses unless it is told another.
const keyID = "default"

// The first release reads neither a layer's data nor its updates. It refuses a layer with this module, and shows the package's name.
const (
	newerModuleName = "needs-newer-skillgate.rego"
	newerModule     = "package skillgate.update_skillgate_to_use_this_layer\n"
)

// data is skillgate's part of a bundle's data document: policy.json is at data.skillgate.policy. The rest is the layer's own.
type data struct {
	Skillgate struct {
		Policy json.RawMessage `json:"policy,omitempty"`
	} `json:"skillgate"`
}

// Build gives the signed bundle of a layer. It reads the result back, so that it gives none that Read would refuse.
func Build(source policy.Source, revision Revision, key *PrivateKey) ([]byte, error) {
	built := bundle.Bundle{Manifest: bundle.Manifest{Revision: revision.String()}}
	built.Manifest.Init()
	built.Manifest.SetRegoVersion(ast.RegoV1)
	var err error
	built.Data, err = dataOf(source)
	if err != nil {
		return nil, err
	}
	built.Modules, err = modulesOf(source)
	if err != nil {
		return nil, err
	}
	if err := built.GenerateSignature(bundle.NewSigningConfig(key.pem, key.public.algorithm, ""), keyID, false); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	if err := bundle.NewWriter(&archive).Write(built); err != nil {
		return nil, err
	}
	_, err = Read(archive.Bytes(), key.public)
	return archive.Bytes(), err
}

// modulesOf adds the helper library to a layer's Rego, since `opa` verifies only a bundle that compiles by itself.
func modulesOf(source policy.Source) (modules []bundle.ModuleFile, err error) {
	add := func(files policy.Source) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if strings.HasSuffix(name, bundle.RegoExt) {
				modules = append(modules, bundle.ModuleFile{URL: name, Path: name, Raw: textfile.Decode(files[name])})
			}
		}
	}
	add(source)
	if len(modules) == 0 {
		return nil, nil
	}
	builtIn, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	add(builtIn.LibraryFiles())
	if evaluator.OutgrowsFirstRelease(source) {
		add(policy.Source{newerModuleName: []byte(newerModule)})
	}
	return modules, nil
}

func dataOf(source policy.Source) (document evaluator.Document, err error) {
	var d data
	if text, has := source[policy.FileName]; has {
		// The copy keeps Standardize from writing into the source.
		d.Skillgate.Policy, err = hujson.Standardize(slices.Clone(policy.Text(text)))
		if err != nil {
			return nil, err
		}
	}
	encoded, err := json.Marshal(d)
	if err != nil {
		return nil, err
	}
	document, problems := evaluator.DataInUse(source)
	if problems != nil {
		return nil, problems
	}
	err = util.UnmarshalJSON(encoded, &document)
	return document, err
}

// Read gives the layer in a bundle that one of the keys has signed.
func Read(archive []byte, key *PublicKey, otherKeys ...*PublicKey) (policy.Source, error) {
	if err := checkArchive(archive); err != nil {
		return nil, err
	}
	read, err := verify(archive, key)
	for _, other := range otherKeys {
		if err != nil {
			read, err = verify(archive, other)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("it does not verify with a trusted key: %w", err)
	}
	return layerOf(read)
}

func verify(archive []byte, key *PublicKey) (bundle.Bundle, error) {
	trusted := map[string]*bundle.KeyConfig{keyID: {Key: key.pem, Algorithm: key.algorithm}}
	return bundle.NewReader(bytes.NewReader(archive)).
		WithBundleVerificationConfig(bundle.NewVerificationConfig(trusted, keyID, "", nil)).
		Read()
}

func layerOf(read bundle.Bundle) (policy.Source, error) {
	if _, err := ParseRevision(read.Manifest.Revision); err != nil {
		return nil, err
	}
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
		if policy.IsLayerFile(name) && name != newerModuleName {
			source[name] = module.Raw
		}
	}
	var d data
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

// checkArchive bounds the memory that OPA's reader takes, since it unpacks everything before it looks at the signature.
func checkArchive(archive []byte) error {
	unpacked, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return errors.New("it is not a .tar.gz file")
	}
	limited := &io.LimitedReader{R: unpacked, N: MaxBytes + 1}
	files, total := tar.NewReader(limited), int64(0)
	for err == nil {
		var header *tar.Header
		header, err = files.Next()
		if err == nil {
			total += min(max(header.Size, 0), MaxBytes+1)
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, limited) // The checksum comes last.
	}
	if limited.N == 0 || total > MaxBytes {
		return fmt.Errorf("it unpacks to more than the limit of %d bytes", MaxBytes)
	}
	if err != nil {
		return fmt.Errorf("its archive is damaged: %w", err)
	}
	return nil
}
