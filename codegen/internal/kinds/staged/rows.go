package staged

import (
	"errors"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/raise"
)

// A body that takes whole rows stores nothing between its passes, so each computes again what it
// needs of the earlier ones. This file gives stages to the few bodies where that adds up.

const (
	maxRowRepeats = 3   // how many times the body's work its passes may come to
	minRowWeight  = 128 // below which that does not matter
)

// newRowsProgram returns [kind.ErrNoStrategy] for a body that is best left to the kind for rows.
func newRowsProgram(
	kinds Kinds, k *kind.Kernel, operands []check.Operand, options check.Options,
) (kind.Program, error) {
	rows, err := k.Check(operands, options)
	if err == nil && !repeatsWork(rows) || err != nil && !errors.Is(kind.Public(err), check.ErrTooManySteps) {
		return nil, kind.ErrNoStrategy
	}
	options.Storage = check.ForStages
	gufunc := &kind.Kernel{Kernel: k.AsGufunc()}
	if rows != nil {
		options = options.After(rows)
	}
	stored, err := gufunc.Check(operands, options)
	if err != nil || !stored.HasLargeArrays || rows != nil && !haveSameTypes(stored, rows) {
		return nil, kind.ErrNoStrategy
	}
	p := withStages(kinds, gufunc, stored, operands, options)
	if rows != nil {
		p.rows = kinds.Rows.Stage(kind.NewChecked(k, rows)).(kind.Program)
	}
	if p.splitFor(raise.KnownSizes{}) == nil {
		return nil, kind.ErrNoStrategy
	}
	return p, nil
}

// repeatsWork reports whether a body's passes do much of its work several times.
func repeatsWork(body *check.Program) bool {
	var slices []*passes.Slice
	for _, pass := range body.Passes.Passes {
		for _, scan := range pass.Scans {
			slices = append(slices, scan.Terms)
		}
		if pass.Reduce != nil {
			slices = append(slices, pass.Reduce.Terms)
		}
		if pass.Emit != nil {
			slices = append(slices, pass.Emit)
		}
	}
	weight, withLoops := 0, 0
	for _, slice := range slices {
		weight += ir.WeightOf(slice.Body)
		if ir.Contains[*ir.Loop](slice.Body) {
			withLoops++
		}
	}
	return withLoops > 1 || weight > max(minRowWeight, maxRowRepeats*ir.WeightOf(body.Body))
}
