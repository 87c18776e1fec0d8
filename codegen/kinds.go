package codegen

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/gufunc"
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
	&reduce.Kind,
	staged.NewKind(staged.Kinds{Elementwise: &pointwise.Kind, Rows: &reduce.Kind, Gufunc: &gufunc.Kind}),
	&gufunc.Kind,
	&topk.Kind,
	&take.Kind,
}

// kindFor returns the first kind that takes a kernel. Between them they take every one.
func (k *Kernel) kindFor(options CheckOptions) *kind.Kind {
	if k.kind != nil {
		return k.kind
	}
	return kinds[slices.IndexFunc(kinds, func(candidate *kind.Kind) bool {
		return candidate.Takes != nil && candidate.Takes(k.parsed.Kernel, options)
	})]
}
