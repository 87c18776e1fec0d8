package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/interior"
)

// traits is what planners need to know of a body, besides its arguments.
type traits struct {
	fetches       int
	widestFetched int // the size of an element
	checksIndices bool
	// mayRepeat is set if it does no harm to run the body on any values, and drop the results.
	mayRepeat bool
	decisions *interior.Decisions // nil unless it has enough fetches for neighbours to share some
}

func traitsOf(c *kind.Checked) traits {
	t := traits{mayRepeat: !c.CanFault() && c.Body.CUDA == nil && !ir.Contains[*ir.Loop](c.Body.Body)}
	masks := 0
	ir.Inspect(c.Body.Body, func(x ir.Expr) bool {
		switch e := x.(type) {
		case *ir.Fetch:
			t.fetches++
			t.widestFetched = max(t.widestFetched, e.DType.Size())
			if e.Where != nil {
				masks++
			}
		case *ir.CheckIndex:
			t.checksIndices = true
		}
		return true
	})
	if t.fetches+masks > t.widestFetched+1 { // with fewer for their bytes, the loads keep up with the memory
		t.decisions = interior.Of(&c.Body.Program)
	}
	return t
}
