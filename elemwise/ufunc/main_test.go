package ufunc_test

import (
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

// must fails the test, by a panic, on an error that the test is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var noError = fixture.NoError
