package check

import (
	"github.com/gpuelem/gpuelem/codegen/internal/formula"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// gufunc is the checker's state for a gufunc.
type gufunc struct {
	prover       prove.Prover // whose facts are those of the place in the body
	implications map[ir.Expr]implication

	sizes           *sizes
	operandFormulas []*formula.Formula           // for each argument whose operand the host knows
	formulas        map[*ir.Var]*formula.Formula // of those, and of temporaries

	guardsOf map[*ir.Symbol]int // for one that is computed only if some hold, how many

	arrays       map[string]*storage // the arguments'
	elements     map[string]value    // of inputs, by their text
	locals       map[localKey]*storage
	arrayNames   []string // of the locals that have held one
	isArrayName  map[string]bool
	guesses      map[string]*guess
	guessedWrong bool
	clock        int // counts assignments to arrays
	stores       int // counts those that write to memory

	// The place in the body.
	statement  syntax.Span
	copies     map[ir.Expr]*storage // that it has made of large arrays, by their values
	rest       *[]syntax.Stmt       // of its block
	deferrals  []*deferred
	sides      []*formula.Formula // the condition of each side of an if that it is in, or nil
	bounds     []knownBound
	ranges     []openRange
	wholeLoops []*ir.Symbol // the counters of those that have no break or continue
	readings   []reading    // in the outermost loop so far
	along      *along       // of the reduction being checked

	// The statement whose loops are being built.
	scopes       []*scope
	nesting      nesting
	repeatedWork int // how often they repeat a reduction
}

func newGufunc(guesses map[string]*guess) gufunc {
	return gufunc{
		implications: map[ir.Expr]implication{},
		copies:       map[ir.Expr]*storage{},
		formulas:     map[*ir.Var]*formula.Formula{},
		guardsOf:     map[*ir.Symbol]int{},
		arrays:       map[string]*storage{},
		elements:     map[string]value{},
		locals:       map[localKey]*storage{},
		guesses:      guesses,
		isArrayName:  map[string]bool{},
	}
}
