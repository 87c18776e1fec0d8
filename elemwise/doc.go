// Package elemwise runs expressions such as "out = a*b" over broadcast arrays on
// a GPU, with NumPy's answers.
//
// Open a [Device], put an [Array] on it, and call a [Kernel]. A kernel is compiled
// when it first meets some types and a class of layout, and is then cached on disk.
// [KernelFile.Warm] compiles ahead of time, for machines that have no compiler.
//
// Calls queue their work and return. [ToSlice], [Array.Wait] and whatever else
// reads an array wait for it. Every type here may be shared between goroutines,
// and calls on the same array take effect in the order that they return, on
// whichever [Stream] they run. docs/services.md has more on concurrency, lifetime
// and interop.
//
// The kernel language is described in docs/language.md, reductions and scans in
// docs/reductions.md, and a call's options in docs/calls.md.
// Package ufunc has NumPy's functions as ready kernels.
package elemwise
