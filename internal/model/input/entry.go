package input

import (
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Entry is the body of a ledger row.
type Entry struct {
	// Input is an Input. The digests of its layers name blobs, and so does Bundle.
	Input    json.RawMessage `json:"input"`
	Bundle   string          `json:"bundle"`
	Decision event.Decision  `json:"decision"`
	// Records are the gates' own rows, such as receipts. Each has a "stage".
	Records []json.RawMessage `json:"records,omitempty"`
	// Failure is set when the decision is that of the failure rules.
	Failure *Failure `json:"failure,omitempty"`
	// Redacted says that secrets were taken out of the entry.
	Redacted bool `json:"redacted,omitempty"`
	Author
}

// TypedEntry has the JSON of an Entry. It spares a second pass over the input, which is most of a row.
type TypedEntry struct {
	Input *Input `json:"input"`
	*Entry
}

// Author says who wrote a ledger row. A row of the first release has none.
type Author struct {
	// User is the account under which the engine ran, Machine the host name, and Version skillgate's.
	User    string `json:"user,omitempty"`
	Machine string `json:"machine,omitempty"`
	Version string `json:"version,omitempty"`
}
