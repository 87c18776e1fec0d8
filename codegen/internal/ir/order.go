package ir

import "github.com/gpuelem/gpuelem/dtype"

// Ordering is a way to put keys in order, or to find places in that order. It is NumPy's stable one:
// -0.0 equals 0.0, all NaNs are equal and come last, and equal keys stay as they were.
type Ordering uint8

// The orderings. Each works on rows of n keys, and has some of the parts below as its results.
const (
	// Sort gives the Values and the Indices, in order.
	Sort Ordering = iota
	// Partition gives them likewise, but only the ranks that its picks name need be in their places. No larger
	// key comes before one of those, and no smaller after. A pick is an int64 below n, and one below 0 counts as 0.
	Partition
	// Quantiles gives, for each pick q, the Count of the keys that are not NaN, the Values that has rank
	// floor(q * (Count-1)) among those, and the Next, which at the end is that again. The product has q's type, which
	// is float32 or float64, and the rank is clamped. If Count is 0, so are integers' values, and floats' are NaN.
	Quantiles
	// SearchLeft takes one row that is in order. Its Indices count, for each pick, the keys that come before it.
	SearchLeft
	// SearchRight also counts those that equal it.
	SearchRight
)

// The parts of an ordering's results. Values and Next have the keys' type, and the others are int64.
const (
	Values = iota
	Indices
	Next
	Count
	OrderParts // how many there are
)

// IsSearch reports whether it is SearchLeft or SearchRight.
func (o Ordering) IsSearch() bool { return o >= SearchLeft }

func (o Ordering) String() string {
	return [...]string{"sort", "partition", "quantiles", "search left", "search right"}[o]
}

// OrderRows is the statement that applies an ordering along the last axis of Keys. Only a gufunc that is lowered for
// stages has it, outside the loops of any array expression. Its arrays are locals whose shapes the host knows.
//
//	Ordering          Keys     Picks       each result
//	Sort              (..., n) nil         (..., n)
//	Partition         (..., n) (k)         (..., n)
//	Quantiles         (..., n) (k)         (..., k)
//	a search          (n)      any shape   that shape, which may have no axes
//
// Keys of a half type have been rounded to it, and a search's picks have the keys' type.
type OrderRows struct {
	Ordering    Ordering
	Keys, Picks *Array
	Results     [OrderParts]*Array // nil for a part that is not wanted
}

func (*OrderRows) stmt() {}

// Arrays shows visit those that the statement reads, and then those that it stores.
func (o *OrderRows) Arrays(visit func(a *Array, stores bool)) {
	for i, a := range append([]*Array{o.Keys, o.Picks}, o.Results[:]...) {
		if a != nil {
			visit(a, i >= 2)
		}
	}
}

// Ordered is what a stage has besides if it applies an ordering. Its Body is those of the three functions, which run
// apart. Its loops along a row go over the keys, then over the results unless it searches, and then over a
// partition's picks. It never has fast math, since kernels that disagreed about a key would store outside their row.
type Ordered struct {
	Ordering Ordering
	KeyType  dtype.Type // of the keys, whose Var may be an unsigned integer that has their bits

	Key, Pick Function // a sort has a Pick only if it gives a single rank, which is the pick
	// Emit makes the outputs for one result, from those of the Parts that are not nil.
	Emit  Function
	Parts [OrderParts]*Var
}

// Function is a part of a stage's body. It leaves any value that it gives in Result.
type Function struct {
	Body   *Block
	Result *Var
}

// Functions lists those that it has.
func (o *Ordered) Functions() []Function {
	if o.Pick.Body == nil {
		return []Function{o.Key, o.Emit}
	}
	return []Function{o.Key, o.Pick, o.Emit}
}

// Body returns that of the stage.
func (o *Ordered) Body() *Block {
	body := &Block{}
	for _, f := range o.Functions() {
		body.Add(f.Body)
	}
	return body
}
