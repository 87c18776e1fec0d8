package arrayfmt

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gpuelem/gpuelem/dtype"
)

func TestFormatMatchesNumPy(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/printed.txt")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range archive.Files {
		fields := strings.Fields(file.Name)
		typ, err := dtype.Parse(fields[0])
		if err != nil {
			t.Fatal(err)
		}
		var shape []int
		if err := json.Unmarshal([]byte(fields[1]), &shape); err != nil {
			t.Fatal(err)
		}
		data, err := hex.DecodeString(strings.TrimPrefix(fields[2], "0x"))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(file.Data), Format(typ, shape, data)+"\n"); diff != "" {
			t.Errorf("%s (-numpy +got):\n%s", file.Name, diff)
		}
	}
}

// NumPy has no bfloat16 of its own, so these follow from its rules for float16.
func TestFormatBFloat16(t *testing.T) {
	for want, values := range map[string][]float64{
		"[ 1.5    0.334 -0.1  ]": {1.5, 1.0 / 3, -0.1},
		"[99. nan]":              {99, math.NaN()},
		"[1.00e+02 2.55e+02]":    {100, 255},
		"[3.39e+38]":             {3.39e38},
	} {
		var data []byte
		for _, x := range values {
			data = binary.LittleEndian.AppendUint16(data, uint16(dtype.NewBF16(x)))
		}
		if got := Format(dtype.BFloat16, []int{len(values)}, data); got != want {
			t.Errorf("%v printed as %s, want %s", values, got, want)
		}
	}
}

func TestSummarised(t *testing.T) {
	for _, c := range []struct {
		shape []int
		want  bool
	}{
		{nil, false},
		{[]int{10, 100}, false},
		{[]int{7, 11, 13}, true},
		{[]int{1 << 32, 1 << 32}, true},
		{[]int{1 << 40, 0}, false},
	} {
		if got := Summarised(c.shape); got != c.want {
			t.Errorf("Summarised(%v) = %v, want %v", c.shape, got, c.want)
		}
	}
}
