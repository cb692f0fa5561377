package cli

import (
	"strings"
	"testing"
)

func TestProgressShowsEachTenthOfALargeFile(t *testing.T) {
	for size, lines := range map[int64]int{1 << 20: 0, 1 << 30: 11} {
		var out strings.Builder
		report := hashProgress(&out, "reads.bam")
		for done := size / 128; done <= size; done += size / 128 {
			report(done, size)
		}
		if got := out.String(); strings.Count(got, "\n") != lines || (lines > 0 && !strings.HasSuffix(got, "Hashing reads.bam: 100% of 1024 MiB\n")) {
			t.Errorf("%d bytes: %q", size, got)
		}
	}
}
