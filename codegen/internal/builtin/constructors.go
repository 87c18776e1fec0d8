package builtin

import (
	"slices"
	"strings"
)

// ArrayFunction makes an array in a body, or joins, rearranges or sorts the elements of others. Package check
// has the code of each.
type ArrayFunction struct {
	Name   string
	Params []Param // those that the result takes its type from are Joined
	Doc    string
}

// ArrayFunctions returns them all, in the order of their documentation.
func ArrayFunctions() []*ArrayFunction { return arrayFunctions }

// ArrayFunctionNamed returns the one with the given name, or nil.
func ArrayFunctionNamed(name string) *ArrayFunction {
	if i := slices.IndexFunc(arrayFunctions, func(f *ArrayFunction) bool { return f.Name == name }); i >= 0 {
		return arrayFunctions[i]
	}
	return nil
}

const (
	sortOptions      = "axis=-1, kind=None, *, stable=None, descending=false"
	partitionOptions = "kth, axis=-1, kind='introselect'"
)

var arrayFunctions = []*ArrayFunction{
	arrayFn("zeros", "", "shape, dtype=None", "zeros"),
	arrayFn("ones", "", "shape, dtype=None", "ones"),
	arrayFn("empty", "", "shape, dtype=None", "zeros"),
	arrayFn("full", "", "shape, fill_value, dtype=None", "one value in every place"),
	arrayFn("zeros_like", "a", "dtype=None", "zeros with the shape and type of `a`"),
	arrayFn("ones_like", "a", "dtype=None", "ones with the shape and type of `a`"),
	arrayFn("empty_like", "a", "dtype=None", "zeros with the shape and type of `a`"),
	arrayFn("full_like", "a", "fill_value, dtype=None", "one value, with the shape and type of `a`"),
	arrayFn("eye", "", "N, M=None, k=0, dtype=None", "a matrix with ones on diagonal `k`"),
	arrayFn("arange", "", "start, stop=None, step=1, dtype=None", "numbers from `start` up to but not `stop`"),
	arrayFn("linspace", "start, stop", "num=50, endpoint=true, *, dtype=None", "`num` evenly spaced numbers"),

	arrayFn("concatenate", "arrays", "axis=0, *, dtype=None", "arrays joined along an axis that they have"),
	arrayFn("stack", "arrays", "axis=0, *, dtype=None", "arrays of one shape joined along a new axis"),
	arrayFn("hstack", "arrays", "", "vectors joined end to end, or other arrays along axis 1"),
	arrayFn("vstack", "arrays", "", "arrays joined along axis 0, with each vector as a row"),
	arrayFn("column_stack", "arrays", "", "arrays joined along axis 1, with each vector as a column"),
	arrayFn("split", "a", "indices_or_sections, axis=0", "equal parts, or the parts between some indices"),

	arrayFn("reshape", "a", "shape", "the same elements, in C order, with another shape"),
	arrayFn("ravel", "a", "", "the elements as a vector, in C order"),
	arrayFn("transpose", "a", "axes=None", "the axes in another order, or reversed"),
	arrayFn("swapaxes", "a", "axis1, axis2", "two axes exchanged"),
	arrayFn("moveaxis", "a", "source, destination", "some axes moved, and the rest in their order"),
	arrayFn("expand_dims", "a", "axis", "new axes of size 1"),
	arrayFn("squeeze", "a", "axis=None", "without some axes of size 1"),
	arrayFn("broadcast_to", "a", "shape", "`a` repeated to fill a shape"),
	arrayFn("flip", "a", "axis=None", "the elements reversed along some axes, or all"),
	arrayFn("diagonal", "a", "offset=0, axis1=0, axis2=1", "a diagonal, as the last axis"),
	arrayFn("sliding_window_view", "a", "window_shape, axis=None", "every window of a shape, as new last axes"),

	arrayFn("roll", "a", "shift, axis=None", "the elements shifted, with those that leave one end entering the other"),
	arrayFn("pad", "a", "pad_width, mode='constant', *, constant_values=0", "`a` with a border"),
	arrayFn("tile", "a", "reps", "all of `a` repeated along each axis"),
	arrayFn("repeat", "a", "repeats, axis=None", "each element repeated"),
	arrayFn("take_along_axis", "a", "indices, axis=-1", "for each row along an axis, the elements at its indices"),
	arrayFn("diff", "a", "n=1, axis=-1, prepend=None, append=None", "the differences of neighbours, taken `n` times"),
	arrayFn("tril", "a", "k=0", "zeros above diagonal `k`"),
	arrayFn("triu", "a", "k=0", "zeros below diagonal `k`"),
	arrayFn("diag", "a", "k=0", "a matrix's diagonal `k`, or the matrix that has a vector there"),
	arrayFn("trace", "a", "offset=0, axis1=0, axis2=1", "the sum of a diagonal"),
	arrayFn("outer", "a, b", "", "the product of each element of `a` with each of `b`"),

	arrayFn("sort", "a", sortOptions, "the elements in order along an axis, with NaN last and ties as they were"),
	arrayFn("argsort", "", "a, "+sortOptions, "the indices that sort `a`"),
	arrayFn("lexsort", "", "keys, axis=-1", "the indices that sort by the last key, and its ties by the earlier ones"),
	arrayFn("partition", "a", partitionOptions, "`a` with each `kth` element in its sorted place, and no larger before"),
	arrayFn("argpartition", "", "a, "+partitionOptions, "the indices that partition `a`"),
	arrayFn("searchsorted", "", "a, v, side='left', sorter=None", "where each of `v` belongs in the sorted vector `a`"),
}

// arrayFn takes two lists of parameters in Python's notation: those that give the result its type, and the rest.
func arrayFn(name, joined, rest, doc string) *ArrayFunction {
	f := &ArrayFunction{Name: name, Doc: doc}
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	for _, text := range strings.FieldsFunc(joined, isSeparator) {
		f.Params = append(f.Params, Param{Name: text})
	}
	isKeyword := false
	for _, text := range strings.FieldsFunc(rest, isSeparator) {
		if text == "*" {
			isKeyword = true
			continue
		}
		p := Param{Role: Setting, Keyword: isKeyword}
		p.Name, p.Default, _ = strings.Cut(text, "=")
		f.Params = append(f.Params, p)
	}
	return f
}
