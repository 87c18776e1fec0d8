// Package reducetest_test compares reductions, scans and folds with NumPy's, which
// testdata/generate.py records.
package reducetest_test

import (
	"flag"
	"io"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var dev *elemwise.Device

func TestMain(m *testing.M) {
	fixture.Main(m, func() (_ io.Closer, err error) {
		dev, err = elemwise.Open("auto")
		return dev, err
	})
}

var everything = flag.Bool("everything", false, "try as many variants on the CPU device as on a GPU")

// isThinned reports whether compiling is so slow that a test should try fewer variants, or
// -short asks for that, as suits a run under compute-sanitizer.
func isThinned() bool { return dev.Info().Backend == "cpu" && !*everything || testing.Short() }

// must fails the test, by a panic, on an error that the test is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var noError = fixture.NoError

func closeAll(arrays []*elemwise.Array) {
	for _, a := range arrays {
		if err := a.Close(); err != nil {
			panic(err)
		}
	}
}
