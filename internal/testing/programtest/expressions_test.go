package programtest_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
)

var functions, reductions = codegen.Functions(), codegen.Reductions()

const (
	literals = `0 1 2 3 -1 7 0 1 2 127 -128 255 300 2**31 2**63 -2**63 18446744073709551615 0x7f 1_000
		0.5 2.0 -1.0 0.5f 0.0 -0.0 1e-320 1e39 1e308 65520.0 2j 1.5-0j pi inf -inf nan true false True`
	binary      = "+ + + - - * * * / // % ** & | ^ << >> and or && ||"
	comparisons = "< <= > >= == !="
)

// within returns a shape that broadcasts to s.
func (g *generator) within(s shape) shape {
	if g.oneIn(3) {
		return s[g.IntN(len(s)+1):]
	}
	return s
}

// expr writes an expression of a shape. Its types are left to chance.
func (g *generator) expr(s shape, depth int) string {
	if depth == 0 {
		return g.leaf(s)
	}
	depth--
	whole := func() string { return g.expr(s, depth) }
	other := func() string { return g.expr(g.within(s), g.IntN(depth+1)) }
	if g.dims != nil && g.oneIn(3) {
		return g.arrayExpr(s, depth)
	}
	switch g.IntN(14) {
	case 0, 1:
		return fmt.Sprintf("(%s %s %s)", whole(), g.word(binary), other())
	case 2, 3:
		return fmt.Sprintf("(%s %s %s)", other(), g.word(binary), whole())
	case 4:
		return fmt.Sprintf("(%s %s %s)", whole(), g.word(comparisons), other())
	case 5:
		return fmt.Sprintf("(%s %s %s %s %s)", other(), g.word(comparisons), whole(), g.word(comparisons), other())
	case 6:
		return fmt.Sprintf("(%s %s)", g.word("- - + ~ ! not"), whole())
	case 7:
		return fmt.Sprintf("(%s ? %s : %s)", other(), whole(), other())
	case 8:
		if strings.Contains(g.Args, "T ") && g.oneIn(2) {
			return "T(" + whole() + ")"
		}
		return fmt.Sprintf("%s(%s)", g.dtype(), whole())
	case 9:
		return "(" + whole() + ")" + pick(g, ".real", ".imag", ".conj()", ".round()", ".round(1)", ".clip(0, 1)", ".copy()")
	}
	return g.call(pick(g, functions...), s, depth)
}

func (g *generator) call(f codegen.Function, s shape, depth int) string {
	var operands []string
	for i, input := range f.Inputs {
		name, _, optional := strings.Cut(input, "=")
		text := g.expr(s, depth)
		if i > 0 {
			text = pick(g, g.expr(g.within(s), depth), g.expr(g.within(s), 0), g.integer())
		}
		if g.oneIn(3) {
			text = fmt.Sprintf("%s(%s)", pick(g, f.Types...), text)
		}
		if optional && g.oneIn(2) {
			operands = append(operands, name+"="+pick(g, text, text, text, "None"))
		} else if !optional && input != "*" {
			operands = append(operands, text)
		}
	}
	return fmt.Sprintf("%s(%s)", pick(g, append([]string{f.Name}, f.Aliases...)...), strings.Join(operands, ", "))
}

// arrayExpr writes an expression that only a kernel with core dimensions can have.
func (g *generator) arrayExpr(s shape, depth int) string {
	if g.family == rows {
		return g.reduction(pick(g, reductions...), s, depth)
	}
	switch g.IntN(6) {
	case 0:
		inner, split := shape{g.size()}, g.IntN(len(s)+1)
		return fmt.Sprintf("(%s @ %s)", g.expr(slices.Concat(s[:split], inner), depth), g.expr(slices.Concat(inner, s[split:]), depth))
	case 1:
		from := slices.Insert(slices.Clone(g.within(s)), 0, g.size())
		return g.view(variable{name: "(" + g.expr(from, depth) + ")", shape: from}, s)
	case 2:
		if len(s) > 0 {
			return g.constructor(s, depth)
		}
	}
	return g.reduction(pick(g, reductions...), s, depth)
}

func (g *generator) reduction(f codegen.Function, s shape, depth int) string {
	from, axis := s, strconv.Itoa(g.IntN(max(len(s), 1)))
	switch isScan := strings.HasPrefix(f.Name, "cum"); {
	case g.family == rows:
		from, axis = g.dims, "-1"
	case isScan && len(s) == 0:
		return fmt.Sprintf("%s[%s]", g.reduction(f, shape{g.size()}, depth), g.integer())
	case !isScan:
		place := g.IntN(len(s) + 1)
		from, axis = slices.Insert(slices.Clone(s), place, g.size()), strconv.Itoa(place)
		if g.oneIn(5) {
			from, axis = slices.Insert(from, 0, g.size()), fmt.Sprintf("(0, %d)", place+1)
		}
	}

	first, operands := g.expr(from, depth), []string{}
	for _, input := range f.Inputs[1:] {
		switch name, _, _ := strings.Cut(input, "="); {
		case name == "b":
			operands = append(operands, g.expr(from[len(from)-1:], depth))
		case name == "axis" && (len(s) > 0 || g.oneIn(2)):
			operands = append(operands, "axis="+axis)
		case name == "*", name == "axis", !g.oneIn(5):
		case name == "dtype":
			operands = append(operands, "dtype="+g.dtype().String())
		case name == "where":
			operands = append(operands, "where="+g.expr(from, 0)+" != 0")
		case name == "keepdims":
			operands = append(operands, fmt.Sprint("keepdims=", g.family == gufunc))
		default:
			operands = append(operands, name+"="+g.expr(nil, 0))
		}
	}
	if g.oneIn(3) {
		return fmt.Sprintf("(%s).%s(%s)", first, f.Name, strings.Join(operands, ", "))
	}
	return fmt.Sprintf("%s(%s)", f.Name, strings.Join(slices.Insert(operands, 0, first), ", "))
}

func (g *generator) constructor(s shape, depth int) string {
	typed := pick(g, "", ", dtype="+g.dtype().String())
	switch n, err := strconv.Atoi(s[0]); {
	case err == nil && g.oneIn(2):
		return "[" + joined(make([]shape, n), func(shape) string { return g.expr(s[1:], depth) }) + "]"
	case len(s) == 1 && g.oneIn(2):
		return fmt.Sprintf("arange(%s%s)", pick(g, s[0], "1, 1+"+s[0]), typed)
	case len(s) == 2 && g.oneIn(2):
		return fmt.Sprintf("eye(%s, %s%s)", s[0], s[1], typed)
	case depth > 0 && g.oneIn(2):
		return fmt.Sprintf("%s(%s%s)", g.word("zeros_like ones_like"), g.expr(s, depth), typed)
	}
	return fmt.Sprintf("%s((%s,)%s)", g.word("zeros ones"), strings.Join(s, ", "), typed)
}

func (g *generator) leaf(s shape) string {
	if len(s) == 0 && g.oneIn(4) {
		return "(" + pick(g, g.word(literals), g.word(literals), g.integer()) + ")"
	}
	v, found := g.variable(func(v variable) bool {
		return slices.Equal(v.shape, s) || g.family == gufunc && len(v.shape) > 0 && g.oneIn(2)
	})
	switch {
	case found && g.family == gufunc:
		return g.view(v, s)
	case found:
		return v.name
	case len(s) > 0:
		return g.constructor(s, 0)
	}
	return g.integer()
}

// view indexes v so that it has shape s. It multiplies by a new array if v lacks some of those axes.
func (g *generator) view(v variable, s shape) string {
	if len(v.shape) > 1 && g.oneIn(4) {
		v.name, v.shape = v.name+".T", slices.Clone(v.shape)
		slices.Reverse(v.shape)
	}
	var index []string
	rest, stretched := s, false
	for _, size := range v.shape {
		place := slices.IndexFunc(rest, func(wanted string) bool { return wanted == size || wanted == size+"-1" })
		switch {
		case place >= 0:
			index = append(index, slices.Repeat([]string{"None"}, place)...)
			if rest[place] == size {
				index = append(index, pick(g, ":", ":", ":", ":", "::-1", ":"+size))
			} else {
				index = append(index, g.word("1: :-1 :0:-1"))
			}
			rest, stretched = rest[place+1:], stretched || place > 0
		case len(rest) > 0 && g.oneIn(3):
			index = append(index, pick(g, "int32("+g.leaf(rest[:1])+")", ":"+rest[0], fmt.Sprintf(":2*(%s):2", rest[0])))
			rest = rest[1:]
		default:
			index = append(index, g.integer())
		}
	}
	index = append(index, slices.Repeat([]string{"None"}, len(rest))...)
	text := v.name
	if slices.ContainsFunc(index, func(item string) bool { return item != ":" }) {
		text += "[" + pick(g, "", "", "", "..., ") + strings.Join(index, ", ") + "]"
	}
	if stretched || len(rest) > 0 {
		return fmt.Sprintf("(%s * %s)", text, g.constructor(s, 0))
	}
	return text
}

// size writes a size or a count.
func (g *generator) size() string {
	if g.dims == nil || g.oneIn(6) {
		return g.word("1 2 3")
	}
	return pick(g, g.dims...)
}

// integer writes an index, which may be known, depend on the sizes or the loops, or come from the data.
func (g *generator) integer() string {
	if i, found := g.variable(func(v variable) bool { return v.integer }); found && !g.oneIn(4) {
		return i.name + pick(g, "", "", "", "-1", "+1", "*2", "//2", "%3")
	}
	v := pick(g, g.variables...)
	switch choice := g.IntN(6); {
	case choice == 0 && len(v.shape) == 0:
		return fmt.Sprintf("%s(%s)", g.integerType(), v.name)
	case choice == 0:
		return fmt.Sprintf(g.word("argmax(%s) len(%s)-1 %s.size//2 %s.shape[-1]-1"), v.name)
	case choice == 1:
		return g.size() + "-1"
	}
	return g.word("0 0 1 -1")
}
