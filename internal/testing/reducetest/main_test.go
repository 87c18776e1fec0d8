// Package reducetest_test compares reductions, scans and folds with NumPy's, which
// testdata/generate.py records.
package reducetest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

var isThinned = devicetest.IsThinned

func must[T any](value T, err error) T { return fixture.Must(value, err) }

var noError = fixture.NoError

func closeAll(arrays []*elemwise.Array) {
	for _, a := range arrays {
		if err := a.Close(); err != nil {
			panic(err)
		}
	}
}
