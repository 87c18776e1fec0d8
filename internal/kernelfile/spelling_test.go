package kernelfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestTwoSpellingsOfAKeyLoseNothing(t *testing.T) {
	const capitals = "[[Kernel]]\nName = 'a'\nbody = 'out = a + A'\noperands = { a = 1, A = 2 }\n"
	for text, want := range map[string]string{
		capitals: "<nil>",
		capitals + "[[kernel]]\nname = 'b'\nufunc = 'sin'": "k.toml: the keys Kernel and kernel are one: write kernel",
		capitals + "Body = 'out = -a'":                     "k.toml: the keys Body and body are one: write body",
	} {
		if _, err := Read("k.toml", strings.NewReader(text)); fmt.Sprint(err) != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}

	path := filepath.Join(t.TempDir(), "k.toml")
	fixture.NoError(t, os.WriteFile(path, []byte(capitals), 0o600))
	if _, err := NewAppender(path); !strings.Contains(fmt.Sprint(err), "as a [[kernel]] table") {
		t.Errorf("got %v, want a refusal to add [[kernel]] tables to it", err)
	}
}
