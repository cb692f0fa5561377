package core

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func TestTheHighestLayerSaysWhereToShipAndNeverAProject(t *testing.T) {
	s, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	engine, err := New(s, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	layers := map[string]fs.FS{}
	for _, added := range []struct{ layer, want string }{{policy.Project, ""}, {policy.User, "postgres:///user"}, {policy.System, "postgres:///system"}} {
		layers[added.layer] = fstest.MapFS{policy.FileName: {Data: fmt.Appendf(nil, `{"version": 2, "ship": {"to": "postgres:///%s"}}`, added.layer)}}
		outcome, got := engine.OwnLayers(t.Context(), Environment{Layers: layers}), ""
		if section := outcome.ShipSection(); section != nil {
			got = section.To
		}
		if got != added.want || len(outcome.Layers) != len(layers) {
			t.Errorf("with the %s layer added, %d layers ship to %q", added.layer, len(outcome.Layers), got)
		}
	}
}
