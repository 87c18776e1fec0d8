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
	Scan  bool
	Order Order
	Types []dtype.Type // of the parts of its state

	// Either Op joins two states, or they are of the device helper named Helper.
	Op     *Program
	Helper string
	// Neutral is the first part of a state that has had no term. Without one, each of Op's
	// states says whether it has had any.
	Neutral Expr
	// Narrow says that it sums integers of up to 16 bits in 64, so that a few terms need only 32.
	Narrow bool
	// Operands has, for each of Op's arguments, the part that it reads: first those of the
	// earlier state, and then those of the later. Results has the argument that gives each part.
	Operands, Results []int
}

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
