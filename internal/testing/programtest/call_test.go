package programtest_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

// start tries a signature, a body that only assigns the outputs, and a call.
func (g *generator) start() bool {
	g.types, g.dims, g.variables, g.names, g.code = nil, nil, nil, 0, ""
	for range 1 + g.IntN(3) {
		g.types = append(g.types, pick(g, dtype.All()...))
	}
	p := program{kernelfile.Entry{Name: "generated", Operands: map[string]string{}}, g.oneIn(6)}
	if g.family == ready {
		p.Ufunc = pick(g, pick(g, functions, reductions)...).Name
	} else {
		p.Args = g.signature()
		p.Body = g.code
	}
	if g.family == fold || g.family == ready && g.oneIn(2) {
		p.Method, p.Associative = g.word("reduce accumulate reduceat"), g.oneIn(2)
	}
	p.FastMath = g.oneIn(5)
	k, err := workload.Kernel(p.Entry)
	if err != nil {
		return false
	}
	g.addCall(&p, k.Signatures()[0])
	return g.try(p)
}

// signature declares the arguments, and starts the code.
func (g *generator) signature() string {
	inputs, outputs := 1+g.IntN(4), pick(g, 1, 1, 2, 3)
	switch g.family {
	case rows:
		g.dims = []string{g.name()}
	case gufunc:
		for range 1 + g.IntN(3) {
			g.dims = append(g.dims, pick(g, g.name(), g.name(), g.word("1 2 3 4")))
		}
	case fold:
		outputs = pick(g, 1, 1, 2)
		inputs = 2 * outputs
	case at:
		outputs = 1
	}

	var left, right []variable
	for i := range inputs {
		v := variable{name: g.name(), shape: g.shape(), writable: g.family != fold && g.oneIn(6)}
		if i == 0 && g.dims != nil && v.shape == nil {
			v.shape = shape{g.dims[0]}
		}
		if left = append(left, v); v.writable {
			right = append(right, v)
		}
	}
	g.variables = slices.Clone(left)
	for len(right) < outputs {
		v := variable{name: g.name(), shape: g.shape(), writable: true}
		switch {
		case g.family == fold:
			g.code += fmt.Sprintf("%s = %s %s %s\n", v.name, left[len(right)].name, g.word("+ * | -"), left[outputs+len(right)].name)
		case g.family != gufunc || v.shape == nil || g.oneIn(2):
			g.code += v.name + " = " + g.expr(v.shape, 1) + "\n"
		default:
			g.code += v.name + "[0] = " + g.expr(v.shape[1:], 1) + "\n"
		}
		right, g.variables = append(right, v), append(g.variables, v)
	}
	for _, v := range left {
		if v.writable {
			g.code += v.name + " *= " + g.expr(nil, 0) + "\n"
		}
	}

	var parts []string
	brackets := !g.oneIn(6)
	if !brackets {
		cores := func(v variable) string { return "(" + strings.Join(v.shape, ",") + ")" }
		parts = append(parts, joined(left, cores)+"->"+joined(right, cores))
	}
	for range pick(g, 1, 1, 1, 1, 2) {
		types := map[string]string{}
		declare := func(v variable) string {
			types[v.name] = cmp.Or(types[v.name], pick(g, " ", " ", " ", "T ", g.dtype().String()+" "))
			if brackets && v.shape != nil {
				return fmt.Sprintf("%s%s[%s]", types[v.name], v.name, strings.Join(v.shape, ","))
			}
			return types[v.name] + v.name
		}
		parts = append(parts, joined(left, declare)+" -> "+joined(right, declare))
	}
	return strings.Join(strings.Fields(strings.Join(parts, "; ")), " ")
}

func joined[T any](list []T, text func(T) string) string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

// shape returns one that the family's variables can have.
func (g *generator) shape() (s shape) {
	if g.family == rows && !g.oneIn(3) {
		return g.dims
	}
	for range pick(g, 0, 1, 1, 1, 2, 2, 3) {
		if g.family == gufunc {
			s = append(s, pick(g, g.dims...))
		}
	}
	return s
}

// shortenSignature sometimes leaves out the arrow or the whole signature, which changes what the arguments are.
func (g *generator) shortenSignature() {
	p := g.program
	if p.Args = pick(g, p.Args, "", strings.ReplaceAll(p.Args, " ->", ",")); p.Args == g.Args {
		return
	}
	k, err := workload.Kernel(p.Entry)
	if err != nil {
		return
	}
	p.Operands = map[string]string{}
	for _, arg := range k.Args() {
		if text, given := g.Operands[arg.Name]; given {
			p.Operands[arg.Name] = text
		} else if arg.In && !arg.Optional {
			return
		}
	}
	g.try(p)
}

// sizes has some on each side of the planner's thresholds.
var sizes = []int{1, 2, 3, 4, 5, 8, 16, 31, 64, 100, 256, 1001, 4096, 20_000, 128_001, 1 << 20, 1 << 24}

// addCall gives p operands and options.
func (g *generator) addCall(p *program, args []codegen.Arg) {
	outer, cores := g.sizes(args)
	for i, arg := range args {
		t := cmp.Or(arg.Type, g.dtype())
		var core []int
		for _, dim := range arg.Dims {
			core = append(core, cores[dim]...)
		}
		switch {
		case arg.Name == "indices":
			p.Operands[arg.Name] = g.array(g.integerType(), []int{pick(g, 1, 7, 64)})
		case arg.Optional && g.oneIn(2), !arg.In && (g.family == at || !g.oneIn(4)):
		case i > 0 && !arg.Out && core == nil && (arg.Optional || g.oneIn(3)):
			p.Operands[arg.Name] = pick(g, "2", "2", "0.5", "0.5", "1j", "true", "9223372036854775808", t.String()+"(1)")
		case i > 0 && !arg.Out:
			p.Operands[arg.Name] = g.array(t, slices.Concat(g.broadcast(outer), core))
		default:
			p.Operands[arg.Name] = g.array(t, slices.Concat(outer, core))
		}
		if i == 0 && g.oneIn(4) && (g.dims == nil || g.oneIn(10)) {
			p.Where = g.array(dtype.Bool, g.broadcast(slices.Concat(outer, core)))
		}
		if i == 0 && g.family != gufunc && core != nil {
			p.Axis, p.Keepdims = []string{"-1", "-2,-1"}[len(core)-1], g.oneIn(8)
		}
		for _, dim := range arg.Dims {
			if _, err := strconv.Atoi(dim); err != nil && !slices.ContainsFunc(args, func(a codegen.Arg) bool { return a.In && slices.Contains(a.Dims, dim) }) {
				if p.Dim == nil {
					p.Dim = map[string]int{}
				}
				p.Dim[dim] = cores[dim][0]
			}
		}
	}
	if g.family == at && len(outer) > 0 {
		for range 1 + g.IntN(min(len(outer), 2)) {
			p.At = append(p.At, g.array(g.integerType(), outer[:1]))
		}
	}
	if g.oneIn(6) {
		p.DType = g.dtype().String()
	}
	p.Casting, p.Order = pick(g, "", "", "", "unsafe", "unsafe", "safe"), pick(g, "", "", "", "C", "F")
}

// sizes returns the axes that a call broadcasts over, and those that stand for each core dimension.
func (g *generator) sizes(args []codegen.Arg) (outer []int, cores map[string][]int) {
	room := 1 << pick(g, 10, 22, 24, 26, 33)
	take := func(most int) int {
		n := pick(g, sizes[:1+slices.IndexFunc(sizes, func(n int) bool { return 16*n > min(room, most) || n == 1<<24 })]...)
		room = max(room/n, 1)
		return n
	}
	cores = map[string][]int{}
	for _, arg := range args {
		for _, dim := range arg.Dims {
			switch n, err := strconv.Atoi(dim); {
			case err == nil:
				cores[dim] = []int{n}
			case cores[dim] != nil:
			case g.family == gufunc:
				cores[dim] = []int{take(pick(g, 64, 1<<16))}
			case g.oneIn(5):
				cores[dim] = []int{take(room), take(room)}
			default:
				cores[dim] = []int{take(room)}
			}
		}
	}
	for range pick(g, 0, 1, 1, 2, 2, 2, 3, 4, 7) {
		outer = append(outer, take(room))
	}
	if len(outer) > 0 && g.oneIn(2) {
		outer[g.IntN(len(outer))] *= room
	}
	return outer, cores
}

func (g *generator) integerType() dtype.Type {
	return pick(g, dtype.Int8, dtype.Uint16, dtype.Int32, dtype.Int64, dtype.Uint64)
}

// broadcast returns a shape that broadcasts to the given one.
func (g *generator) broadcast(to []int) []int {
	from := slices.Clone(to)
	for axis := range from {
		if g.oneIn(5) {
			from[axis] = 1
		}
	}
	return from
}

// array writes an operand of a shape, which may be transposed, cut or stepped through.
func (g *generator) array(t dtype.Type, shape []int) string {
	if len(shape) == 0 || g.oneIn(3) {
		return operand.RandomText(t, shape)
	}
	axes, whole, cuts := g.Perm(len(shape)), make([]int, len(shape)), make([]string, len(shape))
	if g.oneIn(2) {
		slices.Sort(axes)
	}
	for i, n := range shape {
		whole[axes[i]], cuts[i] = n, pick(g, ":", ":", ":", ":", "::-1", "1:", "::2")
		whole[axes[i]] += map[string]int{"1:": 1, "::2": n}[cuts[i]]
	}
	return fmt.Sprintf("%s.transpose%s[%s]", operand.RandomText(t, whole), layout.Format(axes), strings.Join(cuts, ","))
}
