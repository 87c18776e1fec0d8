package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// route is how a name's type gets to an output.
type route uint8

const (
	throughPart route = iota + 1 // only by way of a function such as abs, which makes a complex type real
	direct
)

// tracer follows a type back from the outputs, through the operations that pass theirs on.
type tracer struct {
	wanted  dtype.Type
	routes  map[string]route
	uses    map[string][]*syntax.Name // that lie on a route
	pending []string
}

// reach finds the names that would give the outputs the type t, if they had it. A
// condition, an operand of a comparison and one of a conversion are not among them.
func (k *Kernel) reach(t dtype.Type) *tracer {
	if t == 0 {
		return &tracer{}
	}
	assigned := map[string][]syntax.Expr{}
	note := func(s *syntax.Assign) {
		for i, target := range s.Targets {
			assigned[target.Text] = append(assigned[target.Text], nthValue(s.Values, i)...)
		}
	}
	syntax.Visitor{Assign: note}.Walk(k.body.Stmts)
	for _, call := range k.body.Inlined {
		for _, operand := range call.Operands {
			note(operand)
		}
		syntax.Visitor{Assign: note}.Walk(call.Body)
	}

	tr := &tracer{wanted: t, routes: map[string]route{}, uses: map[string][]*syntax.Name{}}
	for _, i := range k.Outputs {
		tr.name(k.Args[i].Name, direct)
	}
	for len(tr.pending) > 0 {
		name := tr.pending[0]
		tr.pending = tr.pending[1:]
		for _, x := range assigned[name] {
			tr.expr(x, tr.routes[name])
		}
	}
	return tr
}

// nthValue returns the expressions that may give one of the values of an assignment or a return.
func nthValue(values []syntax.Expr, i int) (found []syntax.Expr) {
	if len(values) == 0 {
		return nil
	}
	call, isCall := values[0].(*syntax.Inlined)
	if !isCall || len(values) > 1 {
		return []syntax.Expr{values[min(i, len(values)-1)]}
	}
	syntax.Visitor{Return: func(s *syntax.Return) { found = append(found, nthValue(s.Values, i)...) }}.Walk(call.Body)
	return found
}

func (tr *tracer) name(name string, r route) {
	if r > tr.routes[name] {
		tr.routes[name], tr.pending = r, append(tr.pending, name)
	}
}

func (tr *tracer) expr(expr syntax.Expr, r route) {
	switch e := expr.(type) {
	case *syntax.Name:
		tr.uses[e.Text] = append(tr.uses[e.Text], e)
		tr.name(e.Text, r)
	case *syntax.Inlined:
		for _, x := range nthValue([]syntax.Expr{e}, 0) {
			tr.expr(x, r)
		}
	case *syntax.Conditional:
		tr.expr(e.Then, r)
		tr.expr(e.Else, r)
	case *syntax.Index:
		tr.expr(e.X, r)
	case *syntax.List:
		for _, item := range e.Items {
			tr.expr(item, r)
		}
	case *syntax.Unary:
		tr.operands(builtin.Operator(e.Op.Text, 1), r, e.X)
	case *syntax.Call:
		if reduction := reductionOf(e); reduction != nil {
			tr.reduced(reduction, r, e)
		} else if slices.Contains([]string{"T", "copy"}, e.Func.Text) && len(e.Args) > 0 {
			tr.expr(e.Args[0], r)
		} else if f := arrayFunctionOf(e); f != nil {
			tr.rearranged(f, r, e)
		} else if f := builtin.Named(e.Func.Text); f != nil {
			tr.operands(f, r, match(f.Params, e)...)
		}
	case *syntax.Chain:
		if e.Kind != syntax.Arithmetic {
			return
		}
		for i, op := range slices.Backward(e.Ops) {
			if op.Text != "@" && !tr.passes(builtin.Operator(op.Text, 2)) {
				return
			}
			tr.expr(e.Operands[i+1], r)
		}
		tr.expr(e.Operands[0], r)
	}
}

func (tr *tracer) operands(f *builtin.Function, r route, args ...syntax.Expr) {
	if !tr.passes(f) {
		return
	}
	if loop := f.Loop(dtype.Complex64); loop != nil && loop.Gives != 0 {
		r = throughPart
	}
	for i, arg := range args {
		if f.Params[i].Role == builtin.Joined {
			tr.expr(arg, r)
		}
	}
}

func (tr *tracer) rearranged(f *builtin.ArrayFunction, r route, call *syntax.Call) {
	for i, arg := range matchByName(f.Params, withTuple(call)) {
		if f.Params[i].Role == builtin.Joined {
			tr.expr(arg, r)
		}
	}
}

func (tr *tracer) reduced(reduction *builtin.Reduction, r route, call *syntax.Call) {
	switch reduction.Kind {
	case builtin.ArgExtreme, builtin.Length:
		return
	case builtin.Variance, builtin.Deviation:
		r = throughPart
		fallthrough
	case builtin.Mean:
		if tr.wanted.Kind() < dtype.Float {
			return
		}
	}
	for i, arg := range match(reduction.Params, call) {
		if reduction.Params[i].Role == builtin.Joined && tr.passes(builtin.Named(reduction.Of)) {
			tr.expr(arg, r)
		}
	}
}

// passes reports whether operands of the wanted type give a result of that type.
func (tr *tracer) passes(f *builtin.Function) bool {
	loop := f.Loop(tr.wanted)
	return loop != nil && loop.Gives == 0
}
