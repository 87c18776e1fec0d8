package ufunc

import "github.com/gpuelem/gpuelem/elemwise"

// Reductions. Each takes one array, and works over all its axes unless [elemwise.Axis] names
// some. All heed [elemwise.KeepDims], and an output that is given to Run or by the name "out".
var (
	// Sum adds up, with bools and integers in 64 bits. It heeds [elemwise.DType],
	// [elemwise.Initial] and [elemwise.Where].
	Sum = elemwise.Ufunc("sum")
	// Prod is [Sum] for the product.
	Prod = elemwise.Ufunc("prod")
	// Min gives the smallest element, and NaN if any is. An empty axis is an error, and so is
	// [elemwise.Where], unless there is an [elemwise.Initial].
	Min = elemwise.Ufunc("min")
	// Max is [Min] for the largest.
	Max = elemwise.Ufunc("max")
	// All gives whether no element is zero. It heeds [elemwise.Where].
	All = elemwise.Ufunc("all")
	// Any gives whether some element is not zero. It heeds [elemwise.Where].
	Any = elemwise.Ufunc("any")
	// ArgMin gives the int64 index of the first NaN, or else of the first smallest element. Over
	// several axes it counts in C order. An empty axis is an error.
	ArgMin = elemwise.Ufunc("argmin")
	// ArgMax is [ArgMin] for the largest.
	ArgMax = elemwise.Ufunc("argmax")
	// Mean gives the mean, of bools and integers in float64, and NaN for an empty axis. It
	// heeds [elemwise.DType] and [elemwise.Where].
	Mean = elemwise.Ufunc("mean")
	// Var is [Mean] for the squared distances from the mean. It divides by the count less an
	// operand named "ddof", if there is one. It reads the array once, and a large mean costs it no accuracy.
	Var = elemwise.Ufunc("var")
	// Std gives the square root of [Var].
	Std = elemwise.Ufunc("std")
)

// Scans. Without [elemwise.Axis], each runs over the whole array in C order, and its result has one axis.
var (
	// CumSum gives the sum up to each element, in the type that [Sum] would.
	CumSum = elemwise.Ufunc("cumsum")
	// CumProd gives the product up to each element.
	CumProd = elemwise.Ufunc("cumprod")
	// CumMin gives the smallest so far at each element.
	CumMin = elemwise.Ufunc("cummin")
	// CumMax gives the largest so far at each element.
	CumMax = elemwise.Ufunc("cummax")
)
