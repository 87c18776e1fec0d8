// Package builtin is the table of the language's functions and operators. A row is
// the only place where one is defined: the checker, the emitter, the ready kernels
// and the reference all read it.
package builtin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
)

// Function is one row of the table.
type Function struct {
	Name     string
	Aliases  []string
	Operator string
	Group    string
	Doc      string // what it gives, in terms of its parameters
	Params   []Param
	Loops    []Loop
	Rule     Rule

	// Results names the results, and Parts gives each one if there are several.
	Results []string
	Parts   []*Function
	// NotBool, if set, refuses operands that are all bools, and says what to write.
	NotBool string
	// IntegersAs, if set, is the smallest type that operands which are all integers compute in.
	IntegersAs dtype.Type
}

// Param is one of a function's inputs.
type Param struct {
	Name    string
	Role    Role
	Default string // a number, false, None or ±Largest; "" if it must be given
	Keyword bool   // it must be given by name
}

// Largest is the Default that stands for the largest finite number of the loop's type.
const Largest = "largest"

// Role says which type an operand converts to.
type Role uint8

// The roles.
const (
	Joined  Role = iota // the loop's, which it helps to choose
	Setting             // the loop's real type, which it has no say in
	Truth               // bool
	Whole               // int64
	Bits                // uint64, from any integer, which wraps
)

// Loop is, as in NumPy, a function's code for operands of one type.
type Loop struct {
	Types Set
	// Spelling is CUDA C in which $0 is the first operand, $T is its C type, $S is its
	// type in memory, and $f is the suffix that C's math functions have for it.
	Spelling string
	Fast     string     // replaces Spelling under fast math, if set
	Gives    dtype.Type // the result's type, if it is not the operands'
	// Cheap says that it takes only a few instructions. A loop that gives no float is always taken to.
	Cheap bool
}

// Result returns the type that the loop gives for operands of type t.
func (l *Loop) Result(t dtype.Type) dtype.Type { return cmp.Or(l.Gives, t) }

// Reads reports whether the loop uses the operand with the given index.
func (l *Loop) Reads(operand int) bool {
	return strings.Contains(l.Spelling, "$"+strconv.Itoa(operand))
}

// Rule names what the checker does for a function besides choosing a loop.
type Rule uint8

// The rules.
const (
	Usual      Rule = iota
	Comparison      // is exact for any two integers
	Closeness       // rounds a weak operand to a half type, as a Comparison does
	Power           // needs an integer's exponent not to be negative, and has short cuts
	Choice          // evaluates only the operand that its condition picks
	Clip            // ignores a weak bound that is beyond an integer type
	Narrow          // sees a half type's operands as they would be stored
	Draw            // gives a weak float whatever its operands are, since their types say nothing of its precision
)

// Set is a set of types.
type Set uint16

const (
	bools     = Set(1 << dtype.Bool)
	ints      = Set(1<<(dtype.Uint64+1) - 1<<dtype.Int8)
	f16, bf16 = Set(1 << dtype.Float16), Set(1 << dtype.BFloat16)
	f32, f64  = Set(1 << dtype.Float32), Set(1 << dtype.Float64)
	c64, c128 = Set(1 << dtype.Complex64), Set(1 << dtype.Complex128)
	floats    = f16 | bf16 | f32 | f64
	complexes = c64 | c128
	reals     = bools | ints | floats
)

// Loop returns f's loop for t, or that of its first part. It is nil if there is none.
func (f *Function) Loop(t dtype.Type) *Loop {
	if f.Parts != nil {
		return f.Parts[0].Loop(t)
	}
	for i, loop := range f.Loops {
		if loop.Types&(1<<t) != 0 {
			return &f.Loops[i]
		}
	}
	return nil
}

// Types returns the types that f has loops for.
func (f *Function) Types() []dtype.Type {
	return slices.DeleteFunc(dtype.All(), func(t dtype.Type) bool { return f.Loop(t) == nil })
}

// LoopType returns the type that operands of the given types convert to: the first
// that has a loop and holds them all, or 0.
func (f *Function) LoopType(operands []dtype.Type) dtype.Type {
	if f.IntegersAs != 0 && dtype.Promote(operands...).Kind() < dtype.Float {
		operands = append(slices.Clip(operands), f.IntegersAs)
	}
	for to := dtype.Bool; to <= dtype.Complex128; to++ {
		loses := func(from dtype.Type) bool { return !dtype.CanCast(from, to, dtype.Safe) }
		if f.Loop(to) != nil && !slices.ContainsFunc(operands, loses) {
			return to
		}
	}
	return 0
}

// All returns the table.
func All() []*Function { return table() }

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
	for _, f := range table() {
		byKey[key{f.Name, 0}] = f
		byKey[key{f.Operator, len(f.Params)}] = f
		for _, alias := range f.Aliases {
			byKey[key{alias, 0}] = f
		}
	}
	return byKey
})
