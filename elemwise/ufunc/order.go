package ufunc

import "github.com/gpuelem/gpuelem/elemwise"

// Sorts. Each works along the last axis unless [elemwise.Axis] names another, and [elemwise.AllAxes] takes the
// elements as one vector. Equal elements keep their order, and NaN comes last. docs/order.md has the edge cases.
var (
	// Sort gives the elements from the smallest up.
	Sort = elemwise.Ufunc("sort")
	// SortDescending gives them from the largest down.
	SortDescending = elemwise.Ufunc("sort_descending")
	// ArgSort gives the int64 indices of the elements of [Sort].
	ArgSort = elemwise.Ufunc("argsort")
	// ArgSortDescending gives those of [SortDescending].
	ArgSortDescending = elemwise.Ufunc("argsort_descending")
	// LexSort is [ArgSort] by several keys, which lie along its operand's first axis. The last key counts most.
	// An axis is counted without that first one, and AllAxes is refused.
	LexSort = elemwise.Ufunc("lexsort")
	// Partition takes an array and a rank, or a vector of them. It puts the elements of those ranks where
	// [Sort] would, with none that is larger before them and none that is smaller after.
	Partition = elemwise.Ufunc("partition")
	// ArgPartition gives the indices of such an order.
	ArgPartition = elemwise.Ufunc("argpartition")
)

// Medians and quantiles. Like [Mean], each works over all the axes unless [elemwise.Axis] names some, and heeds
// [elemwise.KeepDims]. The quantiles interpolate linearly. For another of NumPy's methods, which are lower, higher,
// nearest and midpoint, end the kernel's name with it, as in elemwise.Ufunc("quantile_nearest").
var (
	// Median gives the middle element in order, or the mean of the middle two. It is NaN if any element is.
	Median = elemwise.Ufunc("median")
	// Quantile takes an array and a q from 0 to 1, and gives the value that far through the elements in order. If
	// q is a vector, its axis is the result's first.
	Quantile = elemwise.Ufunc("quantile")
	// Percentile is [Quantile] for a q from 0 to 100.
	Percentile = elemwise.Ufunc("percentile")
	// NanMedian is [Median] of the elements that are not NaN, and NaN if there are none.
	NanMedian = elemwise.Ufunc("nanmedian")
	// NanQuantile is likewise for [Quantile].
	NanQuantile = elemwise.Ufunc("nanquantile")
	// NanPercentile is likewise for [Percentile].
	NanPercentile = elemwise.Ufunc("nanpercentile")
)

// Searches of a vector that is in order. What they look for may have any shape, which the result has too.
var (
	// SearchSorted takes the vector a and some values v, and gives for each how many elements of a are smaller. An
	// operand named "sorter" has the indices that put a in order.
	SearchSorted = elemwise.Ufunc("searchsorted")
	// SearchSortedRight also counts the elements that equal the value.
	SearchSortedRight = elemwise.Ufunc("searchsorted_right")
	// Digitize takes some values x and the edges of bins, which increase or decrease, and gives the index of each
	// value's bin. A bin has its lower edge.
	Digitize = elemwise.Ufunc("digitize")
	// DigitizeRight is for bins that have their upper edges.
	DigitizeRight = elemwise.Ufunc("digitize_right")
	// Interp takes x, xp and fp, and gives at each x the straight line between the nearest two of the points xp, fp.
	// It also takes "left", "right" and "period".
	Interp = elemwise.Ufunc("interp")
)
