package stages

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/dtype"
)

// writer turns a stage's nodes into the statements of a program.
type writer struct {
	*reads
	indexWriter
	program   *ir.Program
	operands  []Operand
	args      map[operandKey]*ir.Var
	constants int // how many of those are

	uses   map[*graph.Node]int
	varies map[*graph.Node]bool // along a row
	folds  map[*graph.Node]*ir.Fold

	scope
}

// scope is the block that is being written, and what has been computed there and around it.
type scope struct {
	block    *ir.Block
	values   map[*graph.Node]ir.Expr
	symbols  map[*ir.Symbol]ir.Expr
	carried  map[*graph.Node][]*ir.Var // the variables of each loop that has ended
	counters graph.Counters            // of the stage's loops, and of those around the block
	current  map[*ir.Symbol][]*ir.Var  // the variables of the latter
}

func newScope(block *ir.Block, counters graph.Counters) scope {
	return scope{
		block: block, counters: counters,
		values: map[*graph.Node]ir.Expr{}, symbols: map[*ir.Symbol]ir.Expr{},
		carried: map[*graph.Node][]*ir.Var{}, current: map[*ir.Symbol][]*ir.Var{},
	}
}

type operandKey struct {
	role Role
	element
	axis int
}

// maxNesting is how deep an expression gets before a part of it is given a variable.
const maxNesting = 4

func newWriter(reads *reads, index dtype.Type) *writer {
	s := reads.stage
	w := &writer{
		reads:       reads,
		indexWriter: indexWriter{index: ir.Typed{DType: index}},
		program:     &ir.Program{Body: &ir.Block{}, FastMath: reads.fastMath && reads.order == nil},
		args:        map[operandKey]*ir.Var{},
		uses:        map[*graph.Node]int{},
		varies:      map[*graph.Node]bool{},
		folds:       map[*graph.Node]*ir.Fold{},
	}
	w.scope = newScope(w.program.Body, reads.axes)
	if s.Along != nil && reads.order == nil {
		integer := ir.Typed{DType: dtype.Int64}
		w.program.Core = &ir.Core{
			Length:   &ir.Var{Typed: integer, Name: "n"},
			Position: &ir.Var{Typed: integer, Name: "position"},
		}
	}
	for _, n := range nodesOf(s) {
		w.varies[n] = w.variesByItself(n)
		for _, input := range n.Inputs {
			w.uses[input]++
			w.varies[n] = w.varies[n] || w.varies[input] && n.Op != graph.Fold
		}
	}
	for _, store := range s.Stores {
		w.uses[store.X]++
	}
	return w
}

func (w *writer) variesByItself(n *graph.Node) bool {
	switch n.Op {
	case graph.Fold:
		return n.Fold.Scan
	case graph.Carried:
		return w.stage.Along != nil
	}
	return w.isAlong(n.Index...)
}

func (w *writer) isAlong(index ...ir.Affine) bool {
	return slices.ContainsFunc(w.stage.Along, w.g.CountersIn(index...).Has)
}

func (w *writer) write() Form {
	if w.order != nil {
		w.writeOrdered()
	} else {
		w.writeStores()
	}
	w.program.Weight = ir.WeightOf(w.program.Body)
	return Form{w.program, w.operands, w.indices, w.divisors}
}

// unrounded leaves out a last rounding, which a store to memory of some type does anyway.
func unrounded(x *graph.Node, memory dtype.Type) *graph.Node {
	if _, isRound := x.Expr.(*ir.Round); isRound && x.DType == memory && x.Args[0].DType != dtype.Float64 {
		return x.Args[0]
	}
	return x
}

func (w *writer) writeStores() {
	values := make([]ir.Expr, len(w.stage.Stores))
	for i, store := range w.stage.Stores {
		values[i] = w.expr(unrounded(store.X, store.Array.Memory), 0)
	}

	for i, store := range w.stage.Stores {
		operand := *w.view(store.Array, store.Place)
		operand.IsNew = true
		isArray := w.stage.Along != nil && (!store.PerRow || store.Folds != nil)
		out := &ir.Var{Typed: ir.Typed{DType: store.Array.Memory}, Name: store.Array.Name, Array: isArray}
		w.addArg(operand, ir.Arg{Var: out, Out: true, Array: isArray, Across: store.Folds})
		w.block.Add(&ir.Assign{Var: out, X: as(out.DType, values[i])})
	}
}

func (w *writer) addArg(operand Operand, arg ir.Arg) {
	w.program.Args, w.operands = append(w.program.Args, arg), append(w.operands, operand)
}

// input returns the variable of an argument, which it adds the first time.
func (w *writer) input(key operandKey, operand Operand, arg ir.Arg) *ir.Var {
	if w.args[key] == nil {
		arg.In, arg.Array = true, arg.Var.Array
		w.args[key] = arg.Var
		w.addArg(operand, arg)
	}
	return w.args[key]
}

// as converts x, unless it has the type already.
func as(t dtype.Type, x ir.Expr) ir.Expr {
	if x.Type() == t {
		return x
	}
	return &ir.Convert{Typed: ir.Typed{DType: t}, X: x}
}

// assign computes x now, unless it is a variable or a constant already.
func (w *writer) assign(name string, varies bool, x ir.Expr) ir.Expr {
	switch x.(type) {
	case *ir.Var, *ir.Const:
		return x
	}
	v := &ir.Var{Typed: ir.Typed{DType: x.Type()}, Name: name, Array: varies}
	w.block.Add(&ir.Assign{Var: v, X: x})
	return v
}

// expr returns a node's value, for a place that is so deep in an expression.
func (w *writer) expr(n *graph.Node, depth int) ir.Expr {
	if x := w.values[n]; x != nil {
		return x
	}
	if w.uses[n] > 1 || depth >= maxNesting {
		return w.variable(n)
	}
	return w.compute(n, depth+1)
}

func (w *writer) variable(n *graph.Node) ir.Expr {
	if w.values[n] == nil {
		w.values[n] = w.assign("t", w.varies[n], w.compute(n, 1))
	}
	return w.values[n]
}

func (w *writer) compute(n *graph.Node, depth int) ir.Expr {
	switch n.Op {
	case graph.Faults:
		return w.faulting(n)
	case graph.Check:
		w.check(n)
		return &ir.Const{Typed: ir.Typed{DType: dtype.Bool}}
	case graph.Integer:
		return as(dtype.Int64, w.affine(n.Index[0]))
	case graph.Holds:
		return w.compare("greater_equal", n.Index[0])
	case graph.IsZero:
		return w.compare("equal", n.Index[0])
	case graph.Read:
		return as(n.DType, w.read(n))
	case graph.Carried:
		return w.current[n.Counter][n.Part]
	case graph.Part:
		if n.Args[0].Op == graph.Loop {
			return w.loop(n.Args[0])[n.Part]
		}
		if n.Args[0].Op == graph.Order {
			return w.orderPart(n)
		}
		return &ir.Result{Typed: ir.Typed{DType: n.DType}, Fold: w.fold(n.Args[0]), Part: n.Part}
	}
	return w.withOperands(n, depth)
}

func (w *writer) withOperands(n *graph.Node, depth int) ir.Expr {
	next := 0
	return ir.WithOperands(n.Expr, func(ir.Expr) ir.Expr {
		next++
		if x := w.passedConstant(n, n.Args[next-1]); x != nil {
			return x
		}
		return w.expr(n.Args[next-1], depth)
	})
}

// maxPassedConstants leaves room among a kernel's arguments.
const maxPassedConstants = 12

// passedConstant returns the argument for a float that arithmetic uses, or nil if it is to be compiled in.
func (w *writer) passedConstant(user, operand *graph.Node) ir.Expr {
	c, isConst := operand.Expr.(*ir.Const)
	isArithmetic := slices.Contains([]string{"add", "subtract", "multiply", "divide"}, user.Name())
	hasRoom := w.passesConstants && w.constants < maxPassedConstants
	if !hasRoom || !isConst || !isArithmetic || c.DType.Kind() != dtype.Float {
		return nil
	}
	t, bits := ir.ComputeType(c.DType), math.Float64bits(c.Float)
	if t == dtype.Float32 {
		bits = uint64(math.Float32bits(float32(c.Float)))
	}
	w.constants++
	key, v := operandKey{role: Constant, axis: w.constants}, &ir.Var{Typed: ir.Typed{DType: t}, Name: "constant"}
	return as(c.DType, w.input(key, Operand{Role: Constant, Value: ir.Fixed(int64(bits))}, ir.Arg{Var: v}))
}

func (w *writer) read(n *graph.Node) ir.Expr {
	view := w.views[elementOf(n)]
	if view == nil {
		return w.assign(n.Array.Name, w.varies[n], w.fetch(n))
	}
	v := &ir.Var{Typed: ir.Typed{DType: n.Array.Memory}, Name: n.Array.Name, Array: w.varies[n]}
	key := operandKey{role: View, element: elementOf(n)}
	return w.input(key, *view, ir.Arg{Var: v, Coordinate: w.coordinates[n.Array]})
}
