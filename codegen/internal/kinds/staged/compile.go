package staged

import (
	"crypto/sha256"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/stages"
)

// compiled is a stage's program, in the hands of its kind.
type compiled struct {
	kind.StageProgram
	kind    string
	key     stageKey
	ordered *ir.Ordered
}

// stageKey is the hash of a program's text.
type stageKey [16]byte

// variant is one of a stage's.
type variant struct {
	kind.Variant
	stage stageKey
}

func (c *compiled) rename(v kind.Variant) kind.Variant { return variant{v, c.key} }

// nested returns the loops along a row that run one inside another. An ordering's follow one another instead.
func (c *compiled) nested(loops []int) []int {
	switch {
	case c.ordered == nil:
		return loops
	case c.ordered.Ordering.IsSearch():
		return nil
	}
	return []int{slices.Max(loops)}
}

func (p *program) compile(sort stages.Kind, body *ir.Program) *compiled {
	hash := sha256.Sum256([]byte(body.String()))
	key := stageKey(hash[:len(stageKey{})])
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.compiled[key] == nil {
		runner := [...]*kind.Kind{p.kinds.Elementwise, p.kinds.Rows, p.kinds.Gufunc, p.kinds.Order}[sort]
		p.compiled[key] = &compiled{runner.Stage(p.asChecked(sort, body)), runner.Name, key, body.Ordered}
	}
	return p.compiled[key]
}

// asChecked describes a stage as the kinds know a kernel.
func (p *program) asChecked(sort stages.Kind, body *ir.Program) *kind.Checked {
	k := &check.Kernel{}
	checked := &check.Program{Program: *body, Source: p.Body.Source}
	for i, arg := range body.Args {
		k.Args = append(k.Args, check.Arg{Name: arg.Var.Name, In: arg.In, Out: arg.Out, Array: arg.Array})
		if arg.Out {
			k.Outputs = append(k.Outputs, i)
		}
	}
	if canFault(body.Body) {
		checked.Faults = p.Body.Faults
	}
	switch sort {
	case stages.Rows:
		k.RowDim = body.Core.Length.Name
		k.Dims = []string{k.RowDim}
		checked.Passes, _ = passes.Of(body) // a stage has far fewer steps than the limit
	case stages.Region:
		k.Gufunc, k.Dims = true, p.Kernel.Dims
		checked.Sizing = p.Body.Sizing
	}
	if k.Outputs == nil { // a region may only check something
		k.Outputs = []int{0}
	}
	return kind.NewChecked(&kind.Kernel{Kernel: k}, checked)
}

func canFault(body *ir.Block) (found bool) {
	ir.Inspect(body, func(x ir.Expr) bool {
		switch x.(type) {
		case *ir.Guard, *ir.Exact, *ir.CheckIndex:
			found = true
		}
		return !found
	})
	ir.Walk(body, func(stmt ir.Stmt) bool {
		if feed, isFeed := stmt.(*ir.Feed); isFeed && feed.Fold.Operator != nil {
			found = found || canFault(feed.Fold.Operator.Body)
		}
		return !found
	})
	return found || ir.Contains[*ir.Assert](body) || ir.Contains[*ir.Check](body)
}
