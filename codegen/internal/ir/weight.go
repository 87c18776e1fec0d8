package ir

import "github.com/gpuelem/gpuelem/dtype"

// An inlined call is as long to compile as many operations. These are how many.
const (
	costlyWeight = 3  // as for exp
	heavyWeight  = 32 // as for sin, whose reduction of a large angle has a loop

	// freeWeight is how much a body's calls may weigh before they count. Copies of a few pay for themselves.
	freeWeight = 64
)

// heavyFunctions are those that are heavy for real operands.
var heavyFunctions = map[string]bool{
	"sin": true, "cos": true, "tan": true, "sinc": true, "arctan2": true,
	"power": true, "float_power": true, "floor_divide": true, "remainder": true, "fmod": true,
	"logaddexp": true, "logaddexp2": true, "erfinv": true, "ndtri": true, "gamma": true, "lgamma": true, "normal": true,
}

// lightOnComplex are those that are not heavy for complex operands.
var lightOnComplex = map[string]bool{
	"add": true, "subtract": true, "negative": true, "positive": true, "conjugate": true, "multiply": true,
	"square": true, "where": true, "absolute": true,
}

// IsHeavy reports whether a costly operation takes hundreds of instructions.
func (a *Apply) IsHeavy() bool {
	if _, isBuiltin := a.Op.(Builtin); !isBuiltin || !a.IsCostly() {
		return false
	}
	if a.Args[0].Type().Kind() == dtype.Complex {
		return !lightOnComplex[a.Op.Name()]
	}
	return heavyFunctions[a.Op.Name()]
}

// WeightOf returns what [Program.Weight] is for a body.
func WeightOf(body *Block) (weight int) {
	Inspect(body, func(x Expr) bool {
		switch x.(type) {
		case *Apply, *Exact, *Fetch, *Load:
			weight++
		}
		return true
	})
	Walk(body, func(s Stmt) bool {
		if _, isFeed := s.(*Feed); isFeed {
			weight++
		}
		return true
	})
	return weight + WeightOfCalls(body)
}

// WeightOfCalls returns what a body's costly operations add to its weight, besides 1 each.
func WeightOfCalls(body *Block) (weight int) {
	Inspect(body, func(x Expr) bool {
		switch a, isApply := x.(*Apply); {
		case isApply && a.IsHeavy():
			weight += heavyWeight - 1
		case isApply && a.IsCostly():
			weight += costlyWeight - 1
		}
		return true
	})
	return max(0, weight-freeWeight)
}
