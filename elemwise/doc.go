// Package elemwise runs expressions such as "out = a*b" over broadcast arrays on a
// GPU, with NumPy's answers.
//
// [Open] a [Device], put an [Array] on it, and call a [Kernel]. A kernel is compiled
// when it first meets some types and a class of layout, and is then cached on disk.
//
// # Where to look
//
//   - Arrays come from [FromSlice], [Zeros], [Arange] and their kin, and go back with [ToSlice] or
//     [Array.CopyTo]. [Array.Slice], [Array.Reshape] and [Array.T] are views, and copy nothing.
//   - Kernels come from [NewKernel], or ready made from package ufunc. [Kernel.Call] allocates
//     its result, and [Kernel.Run] is given one. Any [Option] goes among the operands.
//   - [Array.TopK] and [Array.Take] pick elements out, by rank and by index.
//   - A service gives each request a [Stream] and a [Scope], and replays a [Graph] where calls are small.
//   - [KernelFile.Warm] compiles ahead of time, for machines that have no compiler.
//   - [Wrap] and [Array.Export] share device memory with other libraries, and [HostView] host memory.
//
// The kernel language is described in docs/language.md, reductions and scans in
// docs/reductions.md, how a large body is split into launches in docs/stages.md,
// and a call's options in docs/calls.md.
//
// # Waiting
//
// Calls queue their work and return, unless a large body has to wait for a condition on its
// data. [ToSlice], [Array.Wait] and whatever else reads an array wait for that work.
// Every type here may be shared between goroutines, and calls on the
// same array take effect in the order that they return, on whichever [Stream] they run.
// docs/services.md has more on concurrency, lifetime and interop.
//
// # Compatibility
//
// Any struct in this module may gain fields, so name the fields in a literal. The text of
// an error may change too: test for its kind, such as [ErrShape], with [errors.Is].
package elemwise
