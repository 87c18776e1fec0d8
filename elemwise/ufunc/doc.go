// Package ufunc has a ready kernel for each function of the kernel language, which are NumPy's ufuncs
// and a few more, and for each reduction and scan. Each has its NumPy name in Go's style, so
// floor_divide is [FloorDivide]. docs/functions.md gives their types and their accuracy.
//
// They are kernels like any other, with the same methods and options. Importing the package
// does no work: a kernel is parsed when it is first used, and compiled for the types it meets.
//
// An input that has a default may be left out, be nil, or be given with [elemwise.Named].
// So that it cannot mistake one for the output, Run takes them in order only all together.
// A formula of several functions is quicker as one kernel, which reads its operands once.
package ufunc

//go:generate go test -run TestWhatIsGeneratedIsCurrent -update
