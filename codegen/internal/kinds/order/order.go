// Package order is the kind of stage that sorts rows, selects from them or searches them. Its keys are computed
// as they are loaded, and its results go through elementwise work as they are stored; see [ir.Ordered].
//
// It has these strategies, each in files of its name:
//
//   - network: a block sorts whole rows in its registers.
//   - radix: a histogram, and then a pass over memory for each byte of the keys.
//   - filter: one read keeps the first or the last few of each row.
//   - select: a few reads find the keys of some ranks, round which one pass may then partition the rows.
//   - search: binary searches, which start in shared memory.
package order

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
)

// Kind runs only stages.
var Kind = kind.Kind{
	Name:  "order",
	Stage: func(checked *kind.Checked) kind.StageProgram { return newProgram(checked) },
}

type program struct {
	*kind.Checked
	*ir.Ordered
	keySize      int // in bytes
	hasPositions bool
	keyArgs      []int // those that a key is computed from
	orderArgs    []int // those, and the picks'
}

func newProgram(checked *kind.Checked) *program {
	o := checked.Body.Ordered
	p := &program{Checked: checked, Ordered: o, keySize: o.KeyType.Size()}
	p.hasPositions = o.Parts[ir.Indices] != nil && !o.Ordering.IsSearch()
	p.keyArgs = p.argsOf(o.Key)
	if p.orderArgs = p.keyArgs; o.Pick.Body != nil {
		p.orderArgs = slices.Concat(p.keyArgs, p.argsOf(o.Pick))
	}
	return p
}

// picksRank reports whether it is a sort that gives one rank, which only the device knows.
func (p *program) picksRank() bool { return p.Ordering == ir.Sort && p.Pick.Body != nil }

// picksFromRows reports whether each result is for a pick, so that rows with the same keys can share a sort.
func (p *program) picksFromRows() bool { return p.Ordering == ir.Quantiles || p.picksRank() }

// argsOf lists those that a function reads or stores.
func (p *program) argsOf(f ir.Function) (args []int) {
	isUsed := map[*ir.Var]bool{}
	ir.Variables(f.Body, func(v *ir.Var) { isUsed[v] = true })
	for i, arg := range p.Checked.Body.Args {
		if isUsed[arg.Var] {
			args = append(args, i)
		}
	}
	return args
}

func (p *program) NewStagePlanner() kind.StagePlanner { return p.newPlanner() }

func (p *program) GenericVariants() []kind.Variant {
	generic := func(k kernel) variant { return variant{Kernel: k, layout: genericLayout} }
	if p.Ordering.IsSearch() {
		return []kind.Variant{generic(search)}
	}

	all := []variant{generic(network), generic(histogram), generic(pass)}
	selects := variant{Kernel: selection, layout: genericLayout, Targets: maxTargets}
	switch p.Ordering {
	case ir.Sort:
		if !p.picksRank() {
			all = append(all, generic(filter))
		}
	case ir.Partition:
		partitions := selects
		partitions.Kernel = partition
		all = append(all, selects, partitions)
	default:
		all[2].ToKept = true
		all = append(all, variant{Kernel: network, layout: genericLayout, ToKept: true})
		all = append(all, selects, variant{Kernel: picks, layout: genericLayout, FromKept: true})
	}

	var list []kind.Variant
	for _, v := range all {
		list = append(list, v)
	}
	return list
}

// Plain returns the stage that sorts an array as it is. Its arguments are the keys, the values and the indices, and
// then a scalar int64. If it counts down, its indices are that less the keys' positions.
func Plain(t dtype.Type, countsDown bool) kind.StageProgram {
	memory := t
	if ir.ComputeType(t) != t {
		memory = dtype.Uint16 // since converting would change a NaN's bits
	}
	variable := func(name string, t dtype.Type) *ir.Var { return &ir.Var{Typed: ir.Typed{DType: t}, Name: name} }
	x, values := variable("x", memory), variable("values", memory)
	indices, last := variable("indices", dtype.Int64), variable("last", dtype.Int64)

	o := &ir.Ordered{Ordering: ir.Sort, KeyType: t}
	o.Parts[ir.Values], o.Parts[ir.Indices] = variable("value", memory), variable("position", dtype.Int64)
	o.Key = ir.Function{Body: &ir.Block{}, Result: variable("key", memory)}
	o.Key.Body.Add(&ir.Assign{Var: o.Key.Result, X: x})

	var index ir.Expr = o.Parts[ir.Indices]
	if countsDown {
		index = ir.Call("subtract", last, index)
	}
	o.Emit.Body = &ir.Block{}
	o.Emit.Body.Add(&ir.Assign{Var: values, X: o.Parts[ir.Values]})
	o.Emit.Body.Add(&ir.Assign{Var: indices, X: index})

	body := ir.Program{Ordered: o, Body: o.Body(), Args: []ir.Arg{
		{Var: x, In: true, Array: true}, {Var: values, Out: true, Array: true}, {Var: indices, Out: true, Array: true},
		{Var: last, In: true},
	}}
	k := &kind.Kernel{Kernel: &check.Kernel{Outputs: []int{1, 2}}}
	return newProgram(kind.NewChecked(k, &check.Program{Program: body}))
}
