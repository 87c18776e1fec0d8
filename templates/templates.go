// Package templates holds the CUDA C that kernels are made from.
//
// A skeleton (*.cu.tmpl) is a text/template for one way of walking the operands.
// The helpers (helpers/*.cuh) are plain CUDA, cut into pieces by lines of the form
// "//: name". A kernel's source has only the pieces whose names it uses.
//
// Only package codegen reads them, and their names and text may change in any release.
package templates

import "embed"

// FS holds the skeletons and the helpers.
//
//go:embed helpers/*.cuh
var FS embed.FS
