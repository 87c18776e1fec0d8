// Package templates holds the device library: the CUDA C helpers that kernels are made from.
//
// Each file is plain CUDA, cut into helpers by lines of the form "//: name". A kernel's source has
// only the helpers whose names it uses, and each comes after those that it uses in turn.
//
// Only package codegen reads them, and their names and text may change in any release.
package templates

import "embed"

// Layers lists the folders, from the lowest. A helper may use those of its own layer, and of lower ones.
var Layers = []string{
	"math",   // one thread's arithmetic
	"memory", // one thread's addresses, loads and stores
	"warp",   // what the threads of a warp do together
	"block",  // likewise for a block, with its shared memory
	"grid",   // what blocks pass to one another
}

// FS holds those folders.
//
//go:embed */*.cuh
var FS embed.FS
