package builtin

import "slices"

// Pick is a ready kernel that picks out some of an array's elements. No body can call one.
type Pick struct {
	Name    string
	Doc     string
	Inputs  []string
	Outputs []string
	Ranking Ranking // if it picks by rank, and not by index
}

// Ranking says which elements are the best.
type Ranking uint8

// The rankings. The zero one stands for none.
const (
	FromLargest Ranking = iota + 1
	FromSmallest
)

// Picks returns the table of them.
func Picks() []Pick {
	return []Pick{
		{"topk", "the k largest elements along an axis, in order, and their indices; k is a core dimension", []string{"x"}, []string{"values", "indices"}, FromLargest},
		{"bottomk", "the k smallest elements along an axis, in order, and their indices; k is a core dimension", []string{"x"}, []string{"values", "indices"}, FromSmallest},
		{"take", "the rows of the matrix x at some indices", []string{"x", "indices"}, []string{"out"}, 0},
	}
}

// PickNamed returns the one with the given name, or nil.
func PickNamed(name string) *Pick {
	picks := Picks()
	if i := slices.IndexFunc(picks, func(p Pick) bool { return p.Name == name }); i >= 0 {
		return &picks[i]
	}
	return nil
}
