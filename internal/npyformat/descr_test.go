package npyformat

import (
	"os"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestDescrsReadAsInNumPy(t *testing.T) {
	answers, err := os.ReadFile("testdata/descrs.txt")
	fixture.NoError(t, err)
	for line := range strings.SplitSeq(strings.TrimSpace(string(answers)), "\n") {
		descr, want, _ := strings.Cut(line, "\t")
		h, err := parseHeader("{'descr': " + descr + ", 'fortran_order': False, 'shape': (2,)}")
		got := h.DType.String()
		if err != nil {
			got = "-"
		} else if h.BigEndian {
			got = ">" + got
		}
		if got != want {
			t.Errorf("%s: got %s (error %v), want %s", descr, got, err, want)
		}
	}
}
