package codegen

import (
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/codegen/internal/kinds/example"
)

// AddExampleKind does what a line in kinds.go would, until a test ends. The test must not be parallel.
func AddExampleKind(t *testing.T) {
	t.Helper()
	listed := kinds
	kinds = append(slices.Clip(kinds), &example.Kind)
	t.Cleanup(func() { kinds = listed })
}
