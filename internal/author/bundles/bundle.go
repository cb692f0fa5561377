// Package bundles carries a policy layer between machines as a signed OPA bundle.
package bundles

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/util"
	"github.com/tailscale/hujson"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

// The first release reads neither a layer's data nor its updates. It refuses a layer with this module, and shows the package's name.
const newerModule = "package skillgate.update_skillgate_to_use_this_layer\n"

// Build gives the signed bundle of a layer. It reads the result back, so that it gives none that a pull would refuse.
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
	if err := built.GenerateSignature(bundle.NewSigningConfig(key.pem, key.public.algorithm, ""), signed.KeyID, false); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	if err := bundle.NewWriter(&archive).Write(built); err != nil {
		return nil, err
	}
	_, err = signed.Read(archive.Bytes(), key.public.Key)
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
		add(policy.Source{signed.NewerModuleName: []byte(newerModule)})
	}
	return modules, nil
}

func dataOf(source policy.Source) (document evaluator.Document, err error) {
	var d signed.Data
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
