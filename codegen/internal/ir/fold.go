package ir

import "github.com/gpuelem/gpuelem/dtype"

// Core is what a program with a core dimension has besides. Its body is still that of one
// element: a variable that stands for an array holds the array's element at Position.
type Core struct {
	Length, Position *Var
	Indices          int // for ReduceAt, the argument that says where each core starts; otherwise 0
}

// Fold is a reduction or a scan along the core dimension.
type Fold struct {
	// Name says in the user's words what it computes, as max_x does. It is for readers only:
	// folds may share one, and it may have any letters that a name in a body may.
	Name  string
	Kind  FoldKind
	Scan  bool
	Order Order
	Types []dtype.Type // of the parts of its state

	// Neutral is the first part of a state that has had no term. ArgMin and ArgMax have one,
	// and ByOperator may: see HasEmptyFlag.
	Neutral *Const

	// The rest is only for ByOperator.

	// Operator combines two states.
	Operator *Program
	// Narrow says that it sums integers of up to 16 bits in 64, so that a few terms need only 32.
	Narrow bool
	// Operands has, for each of Operator's arguments, the part that it reads: first those of the
	// earlier state, and then those of the later. Results has the argument that gives each part.
	Operands, Results []int
}

// FoldKind says what a fold's state is, and how two are combined.
type FoldKind uint8

// The kinds of fold.
const (
	ByOperator FoldKind = iota // a term has the same parts as a state, and Operator combines two
	ArgMin                     // a term is a value and its position, and the result is part ArgIndex
	ArgMax                     // likewise
	Moments                    // a term is one float, and the result is part MomentsSquares
)

// The parts that can be read of the states that have no Operator.
const (
	ArgIndex       = 1 // the position of the best term
	MomentsSquares = 3 // the sum of squared distances from the mean
)

// IsArg reports whether f is an ArgMin or an ArgMax.
func (f *Fold) IsArg() bool { return f.Kind == ArgMin || f.Kind == ArgMax }

// HasEmptyFlag reports whether f's state also says whether it has had a term, for lack of a neutral value.
func (f *Fold) HasEmptyFlag() bool { return f.Kind == ByOperator && f.Neutral == nil }

// Order says how freely a fold's terms may be joined.
type Order uint8

// The orders, from the freest.
const (
	AnyOrder Order = iota
	InOrder        // neighbours may be joined in any grouping
	FromLeft       // one at a time
)

// Feed gives a fold the term of the current element, unless Where is set and false.
type Feed struct {
	Fold  *Fold
	Term  []Expr
	Where Expr
	First bool // it is given once, ahead of the elements' terms
}

// Result is a part of a fold's state: a reduction's last, or a scan's at the current element.
type Result struct {
	Typed
	Fold *Fold
	Part int
}

func (*Feed) stmt() {}
