package kernelfile_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// An option that an entry loses would have a recorded call warm the wrong kernel.
func TestEveryOptionSurvivesAnEntry(t *testing.T) {
	samples := reflect.ValueOf(codegen.Options{
		DType:    dtype.Int16,
		Casting:  dtype.Unsafe,
		Masked:   true,
		Indices:  2,
		Axes:     codegen.Axes{Given: true, List: codegen.IntsOf(2, -1)},
		KeepDims: true,
		Dims:     codegen.SizeOf("k", 3).With(codegen.SizeOf("m", 5)),
		MinShape: codegen.IntsOf(4, 1),
		Order:    layout.OrderF,
		Outer:    true,
		Generic:  true,
	})
	notWritten := map[string]bool{
		"Masked":  true, // comes from the operands
		"Indices": true, // likewise
		"Outer":   true, // shows in the first operand's shape
		"Generic": true, // is always warmed
	}
	for i := range samples.NumField() {
		name := samples.Type().Field(i).Name
		t.Run(name, func(t *testing.T) {
			if samples.Field(i).IsZero() {
				t.Fatal("a new option needs a sample here, and a key in SetOptions and ParseOptions")
			}
			var given, want codegen.Options
			reflect.ValueOf(&given).Elem().Field(i).Set(samples.Field(i))
			if !notWritten[name] {
				want = given
			}

			var e kernelfile.Entry
			e.SetOptions(given)
			got, err := e.ParseOptions()
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateComparable(codegen.Ints{}, codegen.Sizes{})); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
