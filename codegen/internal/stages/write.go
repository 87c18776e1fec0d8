package stages

import (
	"maps"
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
		program:     &ir.Program{Body: &ir.Block{}, FastMath: reads.fastMath},
		args:        map[operandKey]*ir.Var{},
		uses:        map[*graph.Node]int{},
		varies:      map[*graph.Node]bool{},
		folds:       map[*graph.Node]*ir.Fold{},
	}
	w.scope = scope{
		block: w.program.Body, counters: reads.axes,
		values: map[*graph.Node]ir.Expr{}, symbols: map[*ir.Symbol]ir.Expr{},
		carried: map[*graph.Node][]*ir.Var{}, current: map[*ir.Symbol][]*ir.Var{},
	}
	if s.Along != nil {
		integer := ir.Typed{DType: dtype.Int64}
		w.program.Core = &ir.Core{Length: &ir.Var{Typed: integer, Name: "n"}, Position: &ir.Var{Typed: integer, Name: "position"}}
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
	values := make([]ir.Expr, len(w.stage.Stores))
	for i, store := range w.stage.Stores {
		x := store.X
		if _, isRound := x.Expr.(*ir.Round); isRound && x.DType == store.Array.Memory && x.Args[0].DType != dtype.Float64 {
			x = x.Args[0] // as the store does that
		}
		values[i] = w.expr(x, 0)
	}
	for i, store := range w.stage.Stores {
		operand := *w.view(store.Array, store.Place)
		operand.IsNew = true
		isArray := w.stage.Along != nil && (!store.PerRow || store.Folds != nil)
		out := &ir.Var{Typed: ir.Typed{DType: store.Array.Memory}, Name: store.Array.Name, Array: isArray}
		w.addArg(operand, ir.Arg{Var: out, Out: true, Array: isArray, Across: store.Folds})
		w.block.Add(&ir.Assign{Var: out, X: as(out.DType, values[i])})
	}
	w.program.Weight = ir.WeightOf(w.program.Body)
	return Form{w.program, w.operands, w.indices, w.divisors}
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
	if !w.passesConstants || !isConst || !isArithmetic || c.DType.Kind() != dtype.Float || w.constants == maxPassedConstants {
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
	return w.input(operandKey{role: View, element: elementOf(n)}, *view, ir.Arg{Var: v, Coordinate: w.coordinates[n.Array]})
}

func (w *writer) faulting(n *graph.Node) ir.Expr {
	x, unreached := w.withOperands(n, maxNesting), &ir.Const{Typed: ir.Typed{DType: n.DType}}
	if check, isIndex := x.(*ir.CheckIndex); isIndex {
		size, step := w.asSymbol(n.Index[0])
		check.Size, unreached.Int = size, ^uint64(0)
		x = &ir.Let{Typed: check.Typed, Steps: []*ir.Assign{step}, X: check}
	}
	if where := n.Args[len(n.Args)-1]; !where.Is(true) {
		x = &ir.Select{Typed: unreached.Typed, Cond: w.variable(where), Then: x, Else: unreached}
	}
	return w.assign("t", w.varies[n], x)
}

// asSymbol returns an integer as the IR's checks take it, and the step that must come first.
func (w *writer) asSymbol(a ir.Affine) (ir.Affine, *ir.Assign) {
	v := &ir.Var{Typed: ir.Typed{DType: dtype.Int64}, Name: "size"}
	symbol := &ir.Symbol{Kind: ir.Opaque, Var: v, Size: 1}
	return symbol.Affine(), &ir.Assign{Var: v, X: as(v.DType, w.affine(a))}
}

func (w *writer) check(n *graph.Node) {
	integers := make([]ir.Affine, len(n.Index))
	for i, a := range n.Index {
		var step *ir.Assign
		integers[i], step = w.asSymbol(a)
		w.block.Add(step)
	}
	details := len(integers) - 2
	check := &ir.Check{Holds: integers[:details], Details: [2]ir.Affine(integers[details:]), Fault: n.Part}
	w.block.Add(&ir.If{Cond: w.variable(n.Args[0]), Then: &ir.Block{Stmts: []ir.Stmt{check}}, Else: &ir.Block{}})
}

// fold feeds one its terms, the first time.
func (w *writer) fold(n *graph.Node) *ir.Fold {
	if w.folds[n] != nil {
		return w.folds[n]
	}
	fold := new(*n.Fold)
	w.folds[n] = fold
	term, initial := n.Args[1:], []*graph.Node(nil)
	if parts := len(fold.Types); fold.Kind == ir.ByOperator {
		term, initial = term[:parts], term[parts:]
	}
	exprs := func(nodes []*graph.Node) (list []ir.Expr) {
		for _, part := range nodes {
			list = append(list, w.expr(part, 0))
		}
		return list
	}
	if len(initial) > 0 {
		w.block.Add(&ir.Feed{Fold: fold, Term: exprs(initial), First: true})
	}
	feed := &ir.Feed{Fold: fold}
	if fold.IsArg() {
		feed.Term = append(exprs(term[:1]), w.program.Core.Position)
	} else {
		feed.Term = exprs(term)
	}
	if where := n.Args[0]; !where.Is(true) {
		feed.Where = w.expr(where, 0)
	}
	w.block.Add(feed)
	return fold
}

// loop writes one, the first time, and returns its variables.
func (w *writer) loop(n *graph.Node) []*ir.Var {
	if w.carried[n] != nil {
		return w.carried[n]
	}
	first, next := n.Args[:len(n.Args)/2], n.Args[len(n.Args)/2:]
	variables := make([]*ir.Var, len(first))
	for i, x := range first {
		variables[i] = &ir.Var{Typed: ir.Typed{DType: x.DType}, Name: "carried", Array: w.varies[n]}
		w.block.Add(&ir.Assign{Var: variables[i], X: w.expr(x, 0)})
	}
	w.hoist(next)
	counter := &ir.Var{Typed: w.index, Name: n.Counter.Var.Name}
	w.block.Add(&ir.Assign{Var: counter, X: w.constant(0)})
	loop := &ir.Loop{Cond: ir.Call("less", counter, w.affine(n.Index[0])), Body: &ir.Block{}, Post: &ir.Block{}, Counted: true}
	loop.Post.Add(&ir.Assign{Var: counter, X: ir.Call("add", counter, w.constant(1))})

	outer := w.scope
	w.scope = scope{
		loop.Body, maps.Clone(w.values), maps.Clone(w.symbols), maps.Clone(w.carried),
		append(slices.Clip(w.counters), n.Counter), maps.Clone(w.current),
	}
	w.symbols[n.Counter], w.current[n.Counter] = counter, variables
	values := make([]*ir.Var, len(next))
	for i, x := range next {
		values[i] = &ir.Var{Typed: variables[i].Typed, Name: "next", Array: w.varies[n]}
		w.block.Add(&ir.Assign{Var: values[i], X: w.expr(x, 0)})
	}
	for i, v := range variables {
		w.block.Add(&ir.Assign{Var: v, X: values[i]})
	}
	w.scope = outer
	w.block.Add(loop)
	w.carried[n] = variables
	return variables
}

// hoist computes now what some nodes of a loop need from outside it.
func (w *writer) hoist(nodes []*graph.Node) {
	seen := map[*graph.Node]bool{}
	for pending := slices.Clone(nodes); len(pending) > 0; pending = pending[1:] {
		switch n := pending[0]; {
		case seen[n]:
		case len(n.Counters.Without(w.counters...)) == 0 && n.Op != graph.Loop:
			w.variable(n)
		default:
			seen[n], pending = true, append(pending, n.Inputs...)
		}
	}
}
