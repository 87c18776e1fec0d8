package builtin

import (
	"slices"
	"strings"
	"sync"
)

// Reduction is a function of a whole array: a reduction, a scan, or its length.
type Reduction struct {
	Name   string
	Kind   Kind
	Of     string // the function that it folds with
	Doc    string
	Params []Param
}

// Kind says how a Reduction is computed.
type Kind uint8

// The kinds.
const (
	Total      Kind = iota // Of, over all the elements
	Scan                   // Of, over those up to each
	Mean                   // the total over the count
	Variance               // from moments that are gathered in one pass
	Deviation              // the root of that
	ArgExtreme             // where Of's result first is
	Dot                    // the total of products, which does not widen
	Length
)

// Reductions returns the table of them.
func Reductions() []*Reduction { return reductions() }

// ReductionNamed returns the one with the given name, or nil. It also knows those such as "add.reduce".
func ReductionNamed(name string) *Reduction {
	if of, method, isMethod := strings.Cut(name, "."); isMethod {
		return foldNamed(of, method)
	}
	if i := slices.IndexFunc(reductions(), func(r *Reduction) bool { return r.Name == name }); i >= 0 {
		return reductions()[i]
	}
	return nil
}

// Methods are those that a body can call on a function of two inputs, as in add.reduce(x).
var Methods = []string{"reduce", "accumulate", "outer"}

// foldNamed returns a function's reduce or accumulate, which take what sum and cumsum do.
func foldNamed(of, method string) *Reduction {
	f, like := Named(of), ReductionNamed(map[string]string{"reduce": "sum", "accumulate": "cumsum"}[method])
	if f == nil || like == nil || !f.IsBinary() {
		return nil
	}
	return &Reduction{of + "." + method, like.Kind, f.Name, "a fold with `" + of + "`", like.Params}
}

// IsBinary reports whether f needs just two inputs, and has one output.
func (f *Function) IsBinary() bool {
	required := slices.DeleteFunc(slices.Clone(f.Params), func(p Param) bool { return p.Default != "" })
	return len(required) == 2 && len(f.Results) == 1
}

// Takes reports whether r has a parameter of that name.
func (r *Reduction) Takes(name string) bool {
	return slices.ContainsFunc(r.Params, func(p Param) bool { return p.Name == name })
}

var reductions = sync.OnceValue(func() []*Reduction {
	row := func(name string, kind Kind, of, doc string, keywords ...string) *Reduction {
		r := &Reduction{name, kind, of, doc, []Param{x, option("axis", Whole, "None")}}
		for _, name := range keywords {
			r.Params = append(r.Params, keyword(name, "None"))
		}
		if kind != Scan {
			r.Params = append(r.Params, keyword("keepdims", "false"))
		}
		return r
	}
	return []*Reduction{
		row("sum", Total, "add", "the sum, of bools and integers in 64 bits", "dtype", "initial", "where"),
		row("prod", Total, "multiply", "the product, of bools and integers in 64 bits", "dtype", "initial", "where"),
		row("min", Total, "minimum", "the smallest element, and NaN if any is", "initial", "where"),
		row("max", Total, "maximum", "the largest element, and NaN if any is", "initial", "where"),
		row("all", Total, "logical_and", "whether no element is zero", "where"),
		row("any", Total, "logical_or", "whether some element is not zero", "where"),
		row("argmin", ArgExtreme, "minimum", "the index of the first NaN, or else of the first smallest element"),
		row("argmax", ArgExtreme, "maximum", "the index of the first NaN, or else of the first largest element"),
		row("mean", Mean, "add", "the mean, of bools and integers in float64", "dtype", "where"),
		row("var", Variance, "add", "the sum of squared distances from the mean, over `n - ddof`", "dtype", "ddof", "where"),
		row("std", Deviation, "add", "the square root of var", "dtype", "ddof", "where"),
		row("cumsum", Scan, "add", "the sum up to each element", "dtype"),
		row("cumprod", Scan, "multiply", "the product up to each element", "dtype"),
		row("cummin", Scan, "minimum", "the smallest so far at each element"),
		row("cummax", Scan, "maximum", "the largest so far at each element"),
		{"dot", Dot, "add", "the sum of `a*b`, in the type of that", []Param{a, b}},
		{"len", Length, "", "the number of elements", []Param{x}},
	}
})

// Folding is what is known of a function of two inputs when it is folded over an array.
type Folding struct {
	Reorderable bool    // the terms may be joined in any order
	Identity    Extreme // NumPy's, which a reduction starts from
	Neutral     Extreme // if set, it changes no bit of what it is joined to
	Widens      bool    // bools and integers are folded in 64 bits
}

// Extreme is a value that every type has.
type Extreme uint8

// The extremes. The first stands for none.
const (
	Zero Extreme = iota + 1
	MinusZero
	One
	AllBits
	Lowest
	Highest
)

// Folding returns how f folds. The functions that can be reordered are NumPy's.
func (f *Function) Folding() Folding { return foldings[f.Name] }

var foldings = map[string]Folding{
	"add":         {Reorderable: true, Identity: Zero, Neutral: MinusZero, Widens: true},
	"multiply":    {Reorderable: true, Identity: One, Neutral: One, Widens: true},
	"minimum":     {Reorderable: true, Neutral: Highest},
	"maximum":     {Reorderable: true, Neutral: Lowest},
	"fmin":        {Reorderable: true},
	"fmax":        {Reorderable: true},
	"logical_and": {Reorderable: true, Identity: One, Neutral: One},
	"logical_or":  {Reorderable: true, Identity: Zero, Neutral: Zero},
	"logical_xor": {Reorderable: true, Identity: Zero, Neutral: Zero},
	"bitwise_and": {Reorderable: true, Identity: AllBits, Neutral: AllBits},
	"bitwise_or":  {Reorderable: true, Identity: Zero, Neutral: Zero},
	"bitwise_xor": {Reorderable: true, Identity: Zero, Neutral: Zero},
	"gcd":         {Reorderable: true, Identity: Zero},
	"hypot":       {Reorderable: true, Identity: Zero},
	"logaddexp":   {Reorderable: true, Identity: Lowest},
	"logaddexp2":  {Reorderable: true, Identity: Lowest},
}
