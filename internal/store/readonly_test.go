package store

import "testing"

func TestReadSQLiteSeesAllAndWritesNothing(t *testing.T) {
	dir := t.TempDir()
	writer, err := OpenSQLite(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	err = writer.CacheHash(t.Context(), "file", CachedHash{Stamp: "1", Digest: "d"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	read := func(when string) {
		reader, err := ReadSQLite(t.Context(), dir)
		if err != nil {
			t.Fatal(when, err)
		}
		defer reader.Close()
		got, err := reader.CachedHash(t.Context(), "file")
		if err != nil || got.Digest != "d" {
			t.Errorf("%s: read %+v, %v", when, got, err)
		}
		if reader.CacheHash(t.Context(), "other", got, nil) == nil {
			t.Errorf("%s: a write succeeded", when)
		}
	}
	read("while the row is in the log")
	err = writer.Close()
	if err != nil {
		t.Fatal(err)
	}
	read("without a log")
}
