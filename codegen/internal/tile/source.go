package tile

import (
	"embed"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

//go:embed *.cu.tmpl
var files embed.FS

// Skeleton has the definitions that the tiled skeletons share.
var Skeleton = emit.NewSkeleton(files, "tile.cu.tmpl")

// ArgData is an argument, as those see it.
type ArgData struct {
	kind.ArgData
	HasStrides, IsCopied, IsSwizzled bool

	rank int
}

// Describe adds what the variant does with an argument.
func (v *Variant) Describe(arg kind.ArgData) ArgData {
	return ArgData{
		ArgData:    arg,
		HasStrides: v.IsArray(arg.Number) || arg.IsCoordinate,
		IsCopied:   v.Copies(arg.Number),
		IsSwizzled: v.Swizzles(arg.Number),
		rank:       int(v.Rank),
	}
}

// PerAxis gathers the argument's parameters that have a suffix, as in {x_stride0, x_stride1}.
func (a ArgData) PerAxis(suffix string) string {
	return "{" + emit.Numbered(a.Stem+"_"+suffix+"%d", 0, a.rank) + "}"
}

// TileAxes gathers the parameters of the device's TileAxis for each axis.
func (v *Variant) TileAxes() string {
	return "{" + v.EachAxis("{raster#, spacing#, last#, extent#}") + "}"
}

// EachAxis lists some text for each of the loop's axes, with its number in the place of #.
func (v *Variant) EachAxis(text string) string {
	return emit.Numbered(strings.ReplaceAll(text, "#", "%[1]d"), 0, int(v.Rank))
}
