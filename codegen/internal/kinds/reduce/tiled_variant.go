package reduce

import (
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// tiledVariant is one whose threads read cores from a tile in shared memory. Its Rank is of all the axes.
type tiledVariant struct {
	traits
	tile.Variant
}

func (v tiledVariant) String() string {
	var list kind.Accesses[Access]
	for i := range list {
		list[i] = v.access(i)
	}
	if v.WholeCores {
		return "tiled-cores " + list.String()
	}
	return "tiled-parts " + list.String()
}

func (v *tiledVariant) access(arg int) Access {
	if v.IsArray(arg) {
		return Strided
	}
	return Scalar
}

// looksBack reports whether tiles that share a core pass their totals on within one launch.
// If not, a second launch combines them.
func (p *program) looksBack() bool { return p.needsOrder() || p.emits() && !p.isMultiPass() }
