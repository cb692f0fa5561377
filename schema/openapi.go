package schema

import _ "embed"

//go:embed openapi.json
var openAPI []byte

// OpenAPI gives the description of the HTTP API as one document, with the Event and Decision schemas in it.
func OpenAPI() []byte {
	return sectionReference.ReplaceAllFunc(openAPI, func(reference []byte) []byte {
		included, _ := files.ReadFile(string(sectionReference.FindSubmatch(reference)[1])) // Both are embedded.
		return included
	})
}
