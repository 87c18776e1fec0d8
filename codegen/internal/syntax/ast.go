package syntax

import "math/big"

// Node is a piece of a body.
type Node interface{ Pos() Span }

// Expr is an expression. Operators appear as calls of their NumPy functions.
type Expr interface{ Node }

// The expressions.
type (
	// Name is a variable, an argument or a constant.
	Name struct {
		Span
		Text string
	}

	// Number is a literal: an integer if Int is set, and otherwise a float.
	Number struct {
		Span
		Int       *big.Int
		Float     float64
		Imaginary bool // it is Float times j
	}

	// String is a word in quotes, such as 'reflect'. Only an option accepts one.
	String struct {
		Span
		Text string // without the quotes
	}

	// Call applies a function or a conversion.
	Call struct {
		Span
		Func     Name
		Args     []Expr
		Keywords []*Name // of the last Args
		Method   bool    // the first of Args comes before a dot
	}

	// Inlined is a call of a function that is written in the language, with a copy of that function.
	Inlined struct {
		Span
		Func     *Func
		Suffix   string    // of every name in the copy
		Operands []*Assign // each gives a parameter its value, in the order that they are evaluated
		Body     []Stmt
	}

	// Unary is an operator before its operand.
	Unary struct {
		Span
		Op Operator
		X  Expr
	}

	// Chain is operands joined from the left by operators of one precedence. It
	// is flat so that a sum of many terms is not a deep tree.
	Chain struct {
		Span
		Kind     ChainKind
		Operands []Expr
		Ops      []Operator // one fewer than Operands

		Bracketed bool
		Compared  bool // it is of & | or ^, and has no brackets between it and a comparison
	}

	// Conditional is Cond ? Then : Else.
	Conditional struct {
		Span
		Cond, Then, Else Expr
	}

	// Index is X[Items].
	Index struct {
		Span
		X     Expr
		Items []Expr
	}

	// Slice is an item of an Index. Any of its parts may be nil.
	Slice struct {
		Span
		Start, Stop, Step Expr
	}

	// Ellipsis is an item of an Index.
	Ellipsis struct{ Span }

	// List is [a, b], or as a Tuple, (a, b).
	List struct {
		Span
		Items []Expr
		Tuple bool
	}
)

// ChainKind says how a Chain is evaluated.
type ChainKind uint8

// The kinds of chain.
const (
	Arithmetic  ChainKind = iota // a - b + c is (a - b) + c
	Comparisons                  // a < b < c is a < b && b < c
	Logical                      // && or ||, which stop as soon as the result is known
)

// Operator is an operator as the user spelt it, such as "&&" or "and".
type Operator struct {
	Span
	Text string
}

// Stmt is a statement.
type Stmt interface{ Node }

// The statements.
type (
	// Assign evaluates all its values, and then stores them. The parser rewrites
	// x += y and x++ into this form.
	Assign struct {
		Span
		Targets []*Name
		Places  []Expr // for each target, nil or the part of it that is assigned
		Values  []Expr
		Updates bool // it was written as x += y
		Defines bool // it was written with :=
	}

	// If has its else-if as the one statement of Else.
	If struct {
		Span
		Cond       Expr
		Then, Else []Stmt
	}

	// For is any loop. A range loop has Count, and may have Counter; the others may have Init, Cond
	// and Post. The parser rewrites a range over elements, with an Init that holds their array.
	For struct {
		Span
		Counter    *Name
		Count      Expr
		Init, Post *Assign
		Cond       Expr
		Body       []Stmt
		Defines    bool // Counter was written with :=
	}

	// Branch is break or continue.
	Branch struct {
		Span
		Break bool
	}

	// Assert faults where Cond is false.
	Assert struct {
		Span
		Cond    Expr
		Message string
		Shown   []Expr // the constants that follow the message
	}

	// Return ends a function, or with no values a body.
	Return struct {
		Span
		Values []Expr
	}

	// CallStmt calls a function that has no results. Once a body is parsed, its Call is an Inlined.
	CallStmt struct {
		Span
		Call Expr
	}
)
