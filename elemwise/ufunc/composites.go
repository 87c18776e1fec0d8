package ufunc

import "github.com/gpuelem/gpuelem/elemwise"

// Composite reductions. Like [Sum], each works over all the axes unless [elemwise.Axis] names some, and heeds
// [elemwise.KeepDims]. An optional operand is given with [elemwise.Named]. docs/composites.md has their edge cases.
var (
	// Norm gives the root of the sum of squares. With an operand named "ord", it gives that norm of a vector, and
	// takes only one axis.
	Norm = elemwise.Ufunc("norm")
	// LogSumExp gives log(sum(exp(a))), with no needless overflow. An operand named "b" multiplies the terms.
	LogSumExp = elemwise.Ufunc("logsumexp")
	// Softmax gives exp(x) / sum(exp(x)), in the shape of x.
	Softmax = elemwise.Ufunc("softmax")
	// LogSoftmax gives the logarithm of [Softmax], with no needless underflow.
	LogSoftmax = elemwise.Ufunc("log_softmax")
	// Average gives the mean. An operand named "weights" has the array's shape, or lies along the one axis that
	// the call names. Weights that sum to zero are a fault.
	Average = elemwise.Ufunc("average")
	// Ptp gives the largest element less the smallest.
	Ptp = elemwise.Ufunc("ptp")
	// CountNonzero gives how many elements are not zero.
	CountNonzero = elemwise.Ufunc("count_nonzero")
	// AllClose gives whether [Isclose] holds throughout two arrays. It takes "rtol", "atol" and "equal_nan".
	AllClose = elemwise.Ufunc("allclose")
	// ArrayEqual gives whether two arrays have the same shape and the same elements. It takes "equal_nan".
	ArrayEqual = elemwise.Ufunc("array_equal")
)

// Convolutions of two vectors, along their last axes. Any other axes broadcast.
var (
	// Convolve gives all n + m - 1 elements, as NumPy's mode "full" does.
	Convolve = elemwise.Ufunc("convolve")
	// ConvolveSame gives the middle ones, as many as the longer operand has.
	ConvolveSame = elemwise.Ufunc("convolve_same")
	// ConvolveValid gives those where one operand lies wholly over the other.
	ConvolveValid = elemwise.Ufunc("convolve_valid")
)

// Reductions and scans that leave out NaNs. Each takes the options of the kernel that it is named after.
var (
	// NanSum is [Sum] with each NaN as 0.
	NanSum = elemwise.Ufunc("nansum")
	// NanProd is [Prod] with each NaN as 1.
	NanProd = elemwise.Ufunc("nanprod")
	// NanMean is [Mean] of the other elements, and NaN if there are none.
	NanMean = elemwise.Ufunc("nanmean")
	// NanVar is [Var] of the other elements, and NaN if there are no more than "ddof".
	NanVar = elemwise.Ufunc("nanvar")
	// NanStd gives the square root of [NanVar].
	NanStd = elemwise.Ufunc("nanstd")
	// NanMin is [Min] of the other elements, and NaN if there are none.
	NanMin = elemwise.Ufunc("nanmin")
	// NanMax is [NanMin] for the largest.
	NanMax = elemwise.Ufunc("nanmax")
	// NanArgMin is [ArgMin] with each NaN as infinity. If all the elements are NaN, that is a fault.
	NanArgMin = elemwise.Ufunc("nanargmin")
	// NanArgMax is [NanArgMin] for the largest.
	NanArgMax = elemwise.Ufunc("nanargmax")
	// NanCumSum is [CumSum] with each NaN as 0.
	NanCumSum = elemwise.Ufunc("nancumsum")
	// NanCumProd is [CumProd] with each NaN as 1.
	NanCumProd = elemwise.Ufunc("nancumprod")
)
