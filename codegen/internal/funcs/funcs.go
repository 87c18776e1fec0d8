// Package funcs is the table of the language's functions and operators. A row is
// the only place where one is defined: the checker, the renderer and the list
// that users see all read it.
package funcs

import (
	"slices"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
)

// Function is one row of the table.
type Function struct {
	Name     string
	Aliases  []string
	Operator string
	Doc      string
	Inputs   int
	Loops    []Loop
	Rule     Rule

	// Parts names the functions that give each result of one that has several.
	Parts []string
	// NotBool, if set, refuses operands that are all bools, and says what to write.
	NotBool string
}

// Loop is, as in NumPy, a function's code for operands of one type.
type Loop struct {
	Types Set
	// Spelling is CUDA C in which $0 is the first operand, $T is the operands' C
	// type, and $f is the suffix that C's math functions have for that type.
	Spelling string
}

// Rule says how a function's types depart from the usual, in which the operands
// convert to the first loop that holds them all and the result has that type.
type Rule uint8

// The rules.
const (
	Usual      Rule = iota
	Predicate       // gives a bool
	Comparison      // gives a bool, and is exact for any two integers
	Logical         // takes any operand for its truth
	Division        // divides integers as float64
	Power           // needs an integer's exponent not to be negative
	Choice          // evaluates only the operand that its condition picks
)

// Set is a set of types, by kind.
type Set uint8

const (
	bools     = Set(1 << dtype.Boolean)
	ints      = Set(1<<dtype.Signed | 1<<dtype.Unsigned)
	floats    = Set(1 << dtype.Float)
	complexes = Set(1 << dtype.Complex)
	reals     = bools | ints | floats
)

func (s Set) has(t dtype.Type) bool { return s&(1<<t.Kind()) != 0 }

// Types returns the types that f has loops for.
func (f *Function) Types() []dtype.Type {
	if f.Parts != nil {
		return Named(f.Parts[0]).Types()
	}
	return slices.DeleteFunc(dtype.All(), func(t dtype.Type) bool { return f.Spelling(t) == "" })
}

// Spelling returns the code of f's loop for t, or "" if it has none.
func (f *Function) Spelling(t dtype.Type) string {
	for _, loop := range f.Loops {
		if loop.Types.has(t) {
			return loop.Spelling
		}
	}
	return ""
}

// LoopType returns the type that operands of the given types convert to, or 0
// if f has no loop for them.
func (f *Function) LoopType(operands []dtype.Type) dtype.Type {
	if f.Rule == Division && dtype.Promote(operands...).Kind() < dtype.Float {
		return dtype.Float64
	}
	for _, to := range f.Types() {
		if !slices.ContainsFunc(operands, func(from dtype.Type) bool { return !dtype.CanCast(from, to, dtype.Safe) }) {
			return to
		}
	}
	return 0
}

// All returns the table.
func All() []*Function { return table }

// Named returns the function with the given name or alias, or nil.
func Named(name string) *Function { return index()[key{name, 0}] }

// Operator returns the function behind an operator with the given number of operands.
func Operator(symbol string, operands int) *Function {
	if symbol == "not" {
		symbol = "!"
	}
	return index()[key{symbol, operands}]
}

type key struct {
	text     string
	operands int // 0 for a name
}

var index = sync.OnceValue(func() map[key]*Function {
	byKey := map[key]*Function{}
	for _, f := range table {
		byKey[key{f.Name, 0}] = f
		byKey[key{f.Operator, f.Inputs}] = f
		for _, alias := range f.Aliases {
			byKey[key{alias, 0}] = f
		}
	}
	return byKey
})
