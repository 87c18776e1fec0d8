// Package ordertest_test compares sorting, selecting and searching with NumPy's answers, which the scripts in
// testdata record.
package ordertest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }
