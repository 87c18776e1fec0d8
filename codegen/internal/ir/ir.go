// Package ir is a kernel body after checking: every value has one type, and
// every conversion and possible fault is explicit. Package check builds it, and package
// emit turns it into C. The only C in it is a body that the user wrote in CUDA C.
//
// A float16 or bfloat16 value is held in a float32. It is rounded only by a
// Round, and when it is stored to an operand.
package ir

import (
	"github.com/gpuelem/gpuelem/dtype"
)

// Program is a body specialised for the types of its operands.
type Program struct {
	Args     []Arg
	Body     *Block
	Weight   int // how many operations the body has, with a costly one as several: see WeightOf
	FastMath bool
	// Masked makes the last argument that a call gives a bool that the body never sees. Where it
	// is false, outputs that are In or Kept stay as they are, and the others become 0.
	Masked  bool
	Core    *Core    // set if the body is that of one element of a row
	Gufunc  *Gufunc  // set if it is that of a whole core
	Ordered *Ordered // set if it is a stage that sorts, selects or searches
	CUDA    *CUDA    // what an Invoke calls, in Body or in a fold's operator
}

// Arg is an argument. Its Var has the operand's own type, holds an input's
// element before the body, and an output's after it.
type Arg struct {
	Var     *Var
	In, Out bool
	Kept    bool // see Program.Masked
	Array   bool // it has core dimensions
	// Coordinate marks an int64 input that stands for index(axis). Such come last, and no call gives them.
	// A stage's planner does give them, and they may then be arrays, which count along the core too.
	Coordinate bool

	// The rest is only for a stage.

	Pointer bool // it is a uint64 input that is the same for all elements: the address that a [Fetch] counts from
	// Across is set for an array output in which all the cores along which its operand is
	// broadcast are folded together. The body gives it each core's terms.
	Across *Fold
}

// Mask returns the variable of a Masked program's mask.
func (p *Program) Mask() *Var {
	last := len(p.Args) - 1
	for p.Args[last].Coordinate {
		last--
	}
	return p.Args[last].Var
}

// Expr is an expression.
type Expr interface{ Type() dtype.Type }

// Typed gives an expression its type.
type Typed struct{ DType dtype.Type }

// Type returns the type of the expression.
func (t Typed) Type() dtype.Type { return t.DType }

// The expressions.
type (
	// Var is a variable. A name has one Var for each type that it takes, and others while it is an array.
	Var struct {
		Typed
		Name  string
		Array bool
	}

	// Const is a number: Int in two's complement for bools and integers, or else Float and Imag.
	Const struct {
		Typed
		Int         uint64
		Float, Imag float64
	}

	// Apply is an operation on operands that have the types it takes.
	Apply struct {
		Typed
		Op   Op
		Args []Expr
	}

	// Convert changes a value's type, as NumPy's astype does.
	Convert struct {
		Typed
		X Expr
	}

	// Round rounds a float32 or float64 to a half type.
	Round struct {
		Typed
		X Expr
	}

	// Guard is the integer X if that is from Min to Max. If not, it faults and is 0.
	Guard struct {
		Typed
		X, Min, Max Expr
		Fault       int
	}

	// Exact is Wrapping, and faults if that is not the value that integers of any size would give.
	Exact struct {
		Typed
		Wrapping *Apply
		Fault    int
	}

	// Select evaluates Cond, and then only the side that it picks.
	Select struct {
		Typed
		Cond, Then, Else Expr
	}

	// Logic is && or || over bools, and stops as soon as the result is known.
	Logic struct {
		Typed
		And  bool
		Args []Expr
	}

	// Fetch is the element that is Offset places from an address, which is in memory that the launch does
	// not write. It is 0, and reads nothing, if Where is set and false. Offset is an int32 or an int64.
	Fetch struct {
		Typed
		Pointer, Offset, Where Expr
	}

	// Let makes its assignments in order, and then is X.
	Let struct {
		Typed
		Steps []*Assign
		X     Expr
	}
)

// Stmt is a statement.
type Stmt interface{ stmt() }

// The statements.
type (
	// Block is statements in order. It opens no scope.
	Block struct{ Stmts []Stmt }

	// Assign stores a value of the variable's type.
	Assign struct {
		Var *Var
		X   Expr
	}

	// If runs one of two blocks.
	If struct {
		Cond       Expr
		Then, Else *Block
	}

	// Loop is C's for. Cond may be nil.
	Loop struct {
		Cond       Expr
		Body, Post *Block
		Counted    bool // Cond compares a counter with an invariant bound, which each iteration brings it closer to
	}

	// Branch is break or continue.
	Branch struct{ Break bool }

	// Assert faults, and leaves the body, where Cond is false.
	Assert struct {
		Cond  Expr
		Fault int
	}
)

// Add appends a statement.
func (b *Block) Add(s Stmt) { b.Stmts = append(b.Stmts, s) }

func (*Block) stmt()  {}
func (*Assign) stmt() {}
func (*If) stmt()     {}
func (*Loop) stmt()   {}
func (*Branch) stmt() {}
func (*Assert) stmt() {}

// ComputeType returns the type that a body computes in for values of type t.
func ComputeType(t dtype.Type) dtype.Type {
	if t == dtype.Float16 || t == dtype.BFloat16 {
		return dtype.Float32
	}
	return t
}
