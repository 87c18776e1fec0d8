package docs_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
)

func TestMain(m *testing.M) {
	devicetest.Main(m, new(*elemwise.Device))
}
