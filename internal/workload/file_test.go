package workload

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/gpuelem/gpuelem/elemwise"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "k.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoad(t *testing.T) {
	const text = `
[[kernel]]
name = "scale"
args = "a, b, c -> out"
body = "out = a*b*c" # µ
order = "f"
operands = { a = "a.npy", b = 2.0, c = [[1], [true]] }
`
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for form, text := range map[string]string{"plain": text, "BOM and CRLF": "\ufeff" + windows, "UTF-16": utf16} {
		path := write(t, text)
		got, err := Load(path)
		if err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		want := []Workload{{
			Name: "scale", Args: "a, b, c -> out", Body: "out = a*b*c", Order: elemwise.OrderF, Dir: filepath.Dir(path),
			Operands: map[string]string{"a": "a.npy", "b": "2e+00", "c": "[[1],[true]]"},
		}}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(Workload{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", form, diff)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	const good = "[[kernel]]\nname = 'k'\nbody = 'out = a'\n"
	for text, want := range map[string]string{
		"":                       " has no [[kernel]] table",
		good:                     ` has no kernel named "other" (it has k)`,
		good + good:              ": kernel 2: the name k is taken by kernel 1",
		good + "[[kernel]]":      ": kernel 2: it needs a name and a body",
		good + "order = 'A'":     `: kernel 1: order "A" is not C, F or K`,
		good + "operand = 1":     ":4:1: unknown key kernel.operand (a [[kernel]] table has " + keys + ")",
		good + "args = 'a\n":     ":4:10: toml: ",
		good + "keepdims = 'no'": ":4:12: toml: ",
	} {
		path := write(t, text)
		if _, err := Load(path, "other"); err == nil || !strings.HasPrefix(err.Error(), path+want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, path+want)
		}
	}
}

// Each of the benchmark's workloads renders, or is refused for its core dimensions.
func TestBenchmarkFile(t *testing.T) {
	workloads, err := Load("../../testdata/bench/workloads.toml")
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range workloads {
		t.Run(w.Name, func(t *testing.T) {
			job, err := w.Check()
			if strings.Contains(w.Args, "[") {
				if !errors.Is(err, errors.ErrUnsupported) {
					t.Errorf("got %v, want errors.ErrUnsupported", err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			operands, err := job.Operands.Placeholders()
			if err != nil {
				t.Fatal(err)
			}
			if _, err := job.Kernel.Source(append(operands.Args(), job.Order)...); err != nil {
				t.Error(err)
			}
		})
	}
}
