package ir

// Gufunc is what a program has besides if its body is that of a whole core. Array expressions
// have become loops, and every access to an array is of one element.
type Gufunc struct {
	Dims   []*Symbol // the named dimensions, and then the parameters
	Arrays []*Array  // for each argument, or nil if it has no core dimension
}

// Array is memory that a body indexes: an argument's core, or a small local.
type Array struct {
	Var   *Var // has its name, and the type of an element
	Shape []Affine
	Arg   int // or -1 for a local
}

// Access is a place in an array. It is in range, unless a Checked symbol in its index is
// negative, and then it is skipped.
type Access struct {
	Array *Array
	Index []Affine
}

// The expressions.
type (
	// Integer is an int64.
	Integer struct {
		Typed
		Affine
	}

	// Load reads an element. If it is skipped, it is 0.
	Load struct {
		Typed
		Access
	}

	// CheckIndex is the place that the integer X picks along an axis, counting from the
	// end if X is negative. If there is none, it faults with X and Size as details, and is -1.
	CheckIndex struct {
		Typed
		X     Expr
		Size  Affine
		Fault int
	}
)

// The statements.
type (
	// Store writes an element.
	Store struct {
		Access
		X Expr
	}

	// Range is a counted loop. Post ends each iteration, and Done runs unless there was a break.
	Range struct {
		Counter          *Symbol
		Down             bool
		Body, Post, Done Block
		Carries          bool  // an iteration may break, or leave a local or a scan for later code
		Elements         bool  // it is one of an array assignment's, which acts as if its right side were computed first
		Fold             *Fold // the reduction that its iterations feed, if any
	}

	// Start gives a fold the state that has had no term. In a gufunc a Feed adds a term
	// to the state at once, and a Result reads it as it is.
	Start struct{ Fold *Fold }

	// Check faults, with the two Details, if any of Holds is negative. The body goes on.
	Check struct {
		Holds   []Affine
		Details [2]Affine
		Fault   int
	}
)

func (*Store) stmt() {}
func (*Range) stmt() {}
func (*Start) stmt() {}
func (*Check) stmt() {}

// CheckedSymbols returns the Checked symbols that the index is computed from.
func (a *Access) CheckedSymbols() []*Symbol { return CheckedIn(a.Index...) }

// CheckedIn returns the Checked symbols that some integers are computed from.
func CheckedIn(list ...Affine) (symbols []*Symbol) {
	for _, a := range list {
		for _, t := range a.Terms {
			if t.Kind == Checked {
				symbols = append(symbols, t.Symbol)
			} else if t.Var == nil {
				symbols = append(symbols, CheckedIn(t.A, t.B)...)
			}
		}
	}
	return symbols
}

// Direction is 1, or -1 for a loop that counts down.
func (r *Range) Direction() int64 {
	if r.Down {
		return -1
	}
	return 1
}

// First returns the counter's value in the first iteration.
func (r *Range) First() Affine {
	if r.Down {
		return r.Counter.B.Shift(-1)
	}
	return r.Counter.A
}

// Step splits an index into a multiple of the counter and the rest, and reports whether the rest is the same in
// every iteration.
func (r *Range) Step(index Affine) (times int64, rest Affine, ok bool) {
	rest = index.Replace(r.Counter, Affine{})
	return index.Times(r.Counter), rest, rest.Level() < r.Counter.Level
}
