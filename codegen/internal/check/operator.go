package check

import (
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// operator applies an operator's function, but for where Python's operator differs from it.
func (c *checker) operator(op syntax.Operator, at syntax.Span, args ...value) value {
	f, last := builtin.Operator(op.Text, len(args)), args[len(args)-1]
	isBitwise := slices.Contains([]string{"&", "|", "^"}, op.Text)
	keepsBools := f.Params[0].Role == builtin.Truth || f.Rule == builtin.Comparison || isBitwise
	isNumPys := func(v value) bool { return !v.Weak && (!v.pythonBool || op.Text == "~") }
	if !keepsBools && !slices.ContainsFunc(args, isNumPys) {
		// (k > 0) - (k < 0) counts, as it does for a Python scalar.
		for i, v := range args {
			if v.DType == dtype.Bool {
				args[i] = c.convert(v, weakInt)
			}
		}
	}
	if base := args[0]; f.Rule == builtin.Power && last.integer != nil {
		switch {
		case base.DType == dtype.Bool && last.number() == 2:
			return c.applyNamed("square", at, base)
		case base.integer != nil && base.integer.BitLen() > 1 && last.number() < 0:
			// 10**-3 is a float, and pow would not give the nearest one.
			inverse := c.applyNamed("power", at, base, c.applyNamed("negative", at, last))
			x, _ := new(big.Rat).SetFrac(big.NewInt(1), inverse.integer).Float64()
			return floatConst(x, at)
		case base.Weak && last.number() < 0:
			args[1] = floatConst(last.number(), last.at)
		}
	}
	return c.apply(f, args, at, syntax.Name(op))
}

// maxDepth is how deep arithmetic nests before it goes into a temporary. NVRTC
// overflows its stack on a few thousand levels.
const maxDepth = 32

func (c *checker) arithmetic(chain *syntax.Chain) value {
	var steps []*ir.Assign
	shallow := func(v value) value {
		if let, ok := v.expr.(*ir.Let); ok {
			steps, v.expr = append(steps, let.Steps...), let.X
		}
		if ir.DeeperThan(v.expr, maxDepth) {
			var step []*ir.Assign
			v, step = temporary(v)
			steps = append(steps, step...)
		}
		return v
	}
	v := c.expr(chain.Operands[0])
	for i, op := range chain.Ops {
		left, right := shallow(v), shallow(c.expr(chain.Operands[i+1]))
		if op.Text == "@" {
			// The product's terms are worked out apart from the rest of the chain.
			name := c.foldName("matmul", chain.Operands[0])
			v = c.matmul(op, chain.To(right.at), name, after(steps, left), after(steps, right))
			steps = nil
			continue
		}
		if chain.Compared && left.known() && right.known() && (left.DType == dtype.Bool) != (right.DType == dtype.Bool) {
			panic(syntax.MissingBrackets(op).Because(ErrType))
		}
		v = c.operator(op, chain.To(right.at), left, right)
		v.extent = max(left.extent, right.extent)
	}
	c.widest = v.extent
	return after(steps, v)
}

func (c *checker) comparisons(chain *syntax.Chain) value {
	var links []value
	left := c.operand(chain.Operands[0])
	for i, op := range chain.Ops {
		var step []*ir.Assign
		right := c.operand(chain.Operands[i+1])
		if _, isName := chain.Operands[i+1].(*syntax.Name); !isName && !right.isStatic() && i+1 < len(chain.Ops) {
			right, step = temporary(right)
		}
		links = append(links, after(step, c.compare(op, left, right)))
		left = right
		if c.widest == single && i+1 < len(chain.Ops) {
			defer c.assume(links[i], true)()
		}
	}
	if len(links) == 1 {
		return links[0]
	}
	return c.decidedLogic(true, links)
}

func (c *checker) logical(chain *syntax.Chain) value {
	and, values := chain.Ops[0].Text == "&&" || chain.Ops[0].Text == "and", []value{c.expr(chain.Operands[0])}
	for i, operand := range chain.Operands[1:] {
		if truth, isDecided := c.decided(values[i]); isDecided && truth != and {
			break
		}
		defer c.assume(values[i], and)()
		values = append(values, c.expr(operand))
	}
	return c.decidedLogic(and, values)
}

func (c *checker) logic(and bool, values []value) value {
	logic := &ir.Logic{Typed: typed(dtype.Bool), And: and}
	for _, v := range values {
		logic.Args = append(logic.Args, c.truth(v))
	}
	s := c.broadcast(values[0].at.To(values[len(values)-1].at), values...)
	t := traits{pythonBool: commonTraits(values...).pythonBool, mayBeNumber: mayAllBeNumbers(values...)}
	if slices.ContainsFunc(values, func(v value) bool { return !v.known() }) {
		return value{traits: t, expr: logic, shape: s}
	}
	return value{valueType: valueType{dtype.Bool, allWeak(typesOf(values))}, traits: t, expr: logic, shape: s}
}
