package tile

import (
	_ "embed"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// Template has the definitions that the tiled skeletons share.
//
//go:embed tile.cu.tmpl
var Template string

// ArgData is an argument, as those see it.
type ArgData struct {
	kind.ArgData
	IsCopied, IsSwizzled bool
}

// Describe adds what the variant does with an argument.
func (v *Variant) Describe(arg kind.ArgData) ArgData {
	return ArgData{arg, v.Copies(arg.Number), v.Swizzles(arg.Number)}
}

// EachAxis lists some text for each of the loop's axes, with its number in the place of #.
func (v *Variant) EachAxis(text string) string {
	return emit.Numbered(strings.ReplaceAll(text, "#", "%[1]d"), 0, int(v.Rank))
}
