package raise

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Region is statements that run as a gufunc of their own, which has the body's dimensions.
type Region struct {
	Program  *ir.Program
	Operands []RegionOperand // for each of its arguments
	Places   []syntax.Span
}

// RegionOperand is a slot, or else an integer that the host knows.
type RegionOperand struct {
	Slot    *graph.Array
	Value   ir.Affine
	In, Out bool
}

func countUses(p *check.Program) map[*ir.Var]int {
	uses := map[*ir.Var]int{}
	mentions(p.Body, func(v *ir.Var, _ *ir.Array) { uses[v]++ })
	for _, arg := range p.Args {
		uses[arg.Var]++
	}
	return uses
}

// regionWriter makes a Region.
type regionWriter struct {
	*builder
	Region
	arrays             map[*ir.Array]*ir.Array // the region's for the body's
	assignedAt         map[*ir.Var]syntax.Span // the first place, at which an error about a variable's memory points
	prologue, epilogue []ir.Stmt
}

// endRegion adds the one that is open, if any, after the segment that came before it.
func (b *builder) endRegion() {
	if b.region == nil {
		return
	}
	body := &ir.Block{Stmts: b.region}
	b.region = nil
	b.moveToSlots()
	w := &regionWriter{builder: b, arrays: map[*ir.Array]*ir.Array{}, assignedAt: map[*ir.Var]syntax.Span{}}
	w.Program = &ir.Program{FastMath: b.program.FastMath, Gufunc: &ir.Gufunc{Dims: b.program.Gufunc.Dims}}
	ir.Walk(body, func(stmt ir.Stmt) bool {
		if at, isKnown := b.places[stmt]; isKnown {
			b.at, w.Places = at, append(w.Places, at)
			for _, v := range assignedIn(stmt) {
				w.assignedAt[v] = cmp.Or(w.assignedAt[v], at)
			}
		}
		return true
	})
	w.followAsserts(body)
	w.addVariables(body)
	w.Program.Body = &ir.Block{Stmts: slices.Concat(w.prologue, w.cloneBlock(body).Stmts, w.epilogue)}
	w.Program.Weight = ir.WeightOf(w.Program.Body)

	segment := b.newSegment()
	segment.Region = &w.Region
	b.add(Instruction{Op: Run, Segment: segment})
}

// addVariables passes in and out those that the rest of the body names too.
func (w *regionWriter) addVariables(body *ir.Block) {
	var variables []*ir.Var
	uses := map[*ir.Var]int{}
	arrays := map[*ir.Var]*ir.Array{}
	isAssigned := map[*ir.Var]bool{}
	mentions(body, func(v *ir.Var, array *ir.Array) {
		uses[v]++
		if uses[v] == 1 {
			variables, arrays[v] = append(variables, v), array
		}
	})
	for _, v := range assignedIn(body) {
		isAssigned[v] = true
	}
	for _, v := range variables {
		array := arrays[v]
		w.at = cmp.Or(w.assignedAt[v], w.at)
		isShared := uses[v] < w.uses[v]
		hasValue := w.get(v) != (value{})
		switch {
		case array != nil && (isShared || !isInThread(array)):
			w.addArray(array, hasValue || !isAssigned[v], isAssigned[v])
		case array != nil:
		case hasValue:
			w.addNumberIn(v)
		case isShared && isAssigned[v]:
			w.prologue = append(w.prologue, &ir.Assign{Var: v, X: &ir.Const{Typed: v.Typed}})
		}
		if array == nil && isShared && isAssigned[v] {
			w.addNumberOut(v)
		}
		if isAssigned[v] {
			delete(w.values, v)
		}
	}
}

func (w *regionWriter) addArg(v *ir.Var, array *ir.Array, operand RegionOperand) {
	p := w.Program
	p.Args = append(p.Args, ir.Arg{Var: v, In: operand.In, Out: operand.Out, Array: array != nil})
	p.Gufunc.Arrays, w.Operands = append(p.Gufunc.Arrays, array), append(w.Operands, operand)
}

// passing returns a new variable for an argument that is a slot.
func passing(slot *graph.Array) *ir.Var {
	return &ir.Var{Typed: ir.Typed{DType: slot.Memory}, Name: slot.Name, Array: len(slot.Shape) > 0}
}

func (w *regionWriter) addArray(array *ir.Array, in, out bool) {
	slot := w.slotOf(array.Var, array)
	w.arrays[array] = &ir.Array{Var: passing(slot), Shape: array.Shape, Arg: len(w.Operands)}
	w.addArg(w.arrays[array].Var, w.arrays[array], RegionOperand{Slot: slot, In: in, Out: out})
}

func (w *regionWriter) addNumberIn(v *ir.Var) {
	n := w.get(v).number
	if n.IsConst() {
		w.prologue = append(w.prologue, &ir.Assign{Var: v, X: n.Expr})
		return
	}
	operand, arg := RegionOperand{In: true}, &ir.Var{Typed: v.Typed, Name: v.Name}
	switch known, isInteger := n.Affine(); {
	case isInteger && known.Uniform():
		operand.Value = known
	case n.Op == graph.Read && w.readOnly[n.Array] && len(n.Index) == 0:
		operand.Slot, arg = n.Array, passing(n.Array)
	default:
		operand.Slot = w.slotOf(v, nil)
		arg = passing(operand.Slot)
	}
	w.addArg(arg, nil, operand)
	w.prologue = append(w.prologue, &ir.Assign{Var: v, X: arg})
}

func (w *regionWriter) addNumberOut(v *ir.Var) *ir.Var {
	slot := w.slotOf(v, nil)
	arg := passing(slot)
	w.addArg(arg, nil, RegionOperand{Slot: slot, Out: true})
	w.epilogue = append(w.epilogue, &ir.Assign{Var: arg, X: v})
	return arg
}

// followAsserts keeps a core whose assert has failed out of the region, where a loop may rest on it to end.
func (w *regionWriter) followAsserts(body *ir.Block) {
	passed, earlier := w.passed, w.lastAssert
	if w.get(passed) == (value{}) || earlier == 0 && !ir.Contains[*ir.Assert](body) {
		return
	}
	w.addNumberIn(passed)
	ir.Walk(body, func(stmt ir.Stmt) bool {
		if assert, isAssert := stmt.(*ir.Assert); isAssert {
			w.lastAssert = assert.Fault
		}
		return true
	})
	if w.lastAssert != earlier {
		w.prologue = append(w.prologue, &ir.Assign{Var: w.addNumberOut(passed), X: &ir.Const{Typed: passed.Typed}})
		delete(w.values, passed)
	}
	if earlier != 0 {
		w.prologue = append(w.prologue, &ir.Assert{Cond: ir.Not(ir.Call("logical_not", passed)), Fault: earlier})
	}
}

func (w *regionWriter) cloneBlock(block *ir.Block) *ir.Block {
	clone := &ir.Block{}
	for _, stmt := range block.Flat() {
		clone.Add(w.clone(stmt))
	}
	return clone
}

// clone copies a statement, with the region's arrays in it.
func (w *regionWriter) clone(stmt ir.Stmt) ir.Stmt {
	switch s := stmt.(type) {
	case *ir.Assign:
		return &ir.Assign{Var: s.Var, X: w.cloneExpr(s.X)}
	case *ir.Store:
		return &ir.Store{Access: w.cloneAccess(s.Access), X: w.cloneExpr(s.X)}
	case *ir.Assert:
		return &ir.Assert{Cond: w.cloneExpr(s.Cond), Fault: s.Fault}
	case *ir.If:
		return &ir.If{Cond: w.cloneExpr(s.Cond), Then: w.cloneBlock(s.Then), Else: w.cloneBlock(s.Else)}
	case *ir.Loop:
		return &ir.Loop{Cond: w.cloneExpr(s.Cond), Body: w.cloneBlock(s.Body), Post: w.cloneBlock(s.Post), Counted: s.Counted}
	case *ir.Range:
		loop := *s
		loop.Body = *w.cloneBlock(&s.Body)
		loop.Post = *w.cloneBlock(&s.Post)
		loop.Done = *w.cloneBlock(&s.Done)
		return &loop
	case *ir.Feed:
		feed := &ir.Feed{Fold: s.Fold, Where: w.cloneExpr(s.Where), First: s.First}
		for _, part := range s.Term {
			feed.Term = append(feed.Term, w.cloneExpr(part))
		}
		return feed
	}
	return stmt
}

func (w *regionWriter) cloneExpr(x ir.Expr) ir.Expr {
	if load, isLoad := x.(*ir.Load); isLoad {
		return &ir.Load{Typed: load.Typed, Access: w.cloneAccess(load.Access)}
	}
	return ir.WithOperands(x, w.cloneExpr)
}

func (w *regionWriter) cloneAccess(a ir.Access) ir.Access {
	if own := w.arrays[a.Array]; own != nil {
		a.Array = own
	}
	return a
}
