package check

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// extent says whether a value is one number, or an array along the core dimension. An
// operation's result has the largest extent among its operands.
type extent uint8

const (
	single extent = iota
	either        // it is an array on only some of the paths to here
	array
)

// meet returns the extent of a name where two paths meet.
func (e extent) meet(other extent) extent {
	if e != other {
		return either
	}
	return e
}

func (arg Arg) extent() extent {
	if arg.Array {
		return array
	}
	return single
}

func widest(values []value) (e extent) {
	for _, v := range values {
		e = max(e, v.extent)
	}
	return e
}

// single checks an expression that must be one number.
func (c *checker) single(e syntax.Expr, what, hint string) value {
	v := c.expr(e)
	if v.extent != single {
		panic(syntax.Problemf(v.at, "%s must be one number, and this is an array", what).Hintf("%s", hint))
	}
	return v
}

// condition checks that of a statement.
func (c *checker) condition(e syntax.Expr) ir.Expr { return c.truth(c.conditionValue(e)) }

func (c *checker) conditionValue(e syntax.Expr) value {
	return c.single(e, "a condition", "write any(...) or all(...); where(c, a, b) chooses for each element")
}

// needArray holds v to being an array, for the function that the user wrote as name.
func (c *checker) needArray(v value, name string) {
	switch {
	case !c.HasCore():
		panic(syntax.Problemf(v.at, "%s needs an array, and the body sees one element of each argument", name).
			Hintf(`give the argument a core dimension in the signature, as in "a[n] -> out"`))
	case v.extent == single:
		panic(syntax.Problemf(v.at, "%s needs an array, and this is one number", name).
			Hintf("the arguments that have core dimensions are arrays"))
	case v.extent == either:
		panic(syntax.Problemf(v.at, "%s needs an array, and on some paths this is one number", name).
			Hintf("make it an array on all of them: where(false, x, 0) is zeros like x"))
	}
}

// length returns how many elements a row has, or the reduction being checked takes in.
func (c *checker) length() value {
	if c.Gufunc {
		return c.terms(c.along)
	}
	return value{valueType: weakInt, traits: traits{limit: maxElements}, expr: c.program.Core.Length}
}
