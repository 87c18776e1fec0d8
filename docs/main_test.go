package docs_test

import (
	"io"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestMain(m *testing.M) {
	fixture.Main(m, func() (io.Closer, error) { return elemwise.Open("auto") })
}
