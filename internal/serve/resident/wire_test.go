package resident

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

func FuzzRequest(f *testing.F) {
	f.Add((&Request{Kind: KindHook, ID: "a", Host: "claude", Variables: settings.Variables{"HOME": "/h\xff"}, Payload: []byte("{}")}).encode())
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Add([]byte(KeepAlive + "\x00\x00\x00\x05\x00\x00\x00\x09a"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		request, err := ReadRequest(bytes.NewReader(sent))
		if err != nil {
			return
		}
		if again, err := ReadRequest(bytes.NewReader(request.encode())); err != nil || !reflect.DeepEqual(request, again) {
			t.Errorf("%+v came back as %+v: %v", request, again, err)
		}
	})
}

func TestReplyIsWholeOrAnError(t *testing.T) {
	want := Reply{Stdout: "out\x00", Stderr: "err", Status: 2}
	sent := KeepAlive + KeepAlive + string(want.Encode())
	if got, err := readReply(strings.NewReader(sent)); err != nil || got != want {
		t.Errorf("%+v: %v", got, err)
	}
	for end := range len(sent) {
		if got, err := readReply(strings.NewReader(sent[:end])); err == nil {
			t.Errorf("%d bytes were taken for the reply %+v", end, got)
		}
	}
}
