package codegen

import (
	"iter"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/gufunc"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/order"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/pointwise"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/reduce"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/scatter"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/staged"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/take"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/topk"
)

// kinds has every kind of kernel. docs/extending.md says how to add one.
var kinds = []*kind.Kind{
	&scatter.Kind,
	&pointwise.Kind,
	staged.NewKind(staged.Kinds{
		Elementwise: &pointwise.Kind, Rows: &reduce.Kind, Gufunc: &gufunc.Kind, Order: &order.Kind,
	}),
	&reduce.Kind,
	&gufunc.Kind,
	&topk.Kind,
	&take.Kind,
}

// kindsFor yields the kinds that take a kernel, from the first. Between them they take every one.
func (k *Kernel) kindsFor(options CheckOptions) iter.Seq[*kind.Kind] {
	return func(yield func(*kind.Kind) bool) {
		for _, candidate := range kinds {
			takes := k.kind == nil && candidate.Takes != nil && candidate.Takes(k.parsed.Kernel, options)
			if (takes || candidate == k.kind) && !yield(candidate) {
				return
			}
		}
	}
}
