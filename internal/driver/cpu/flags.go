package cpu

import (
	"runtime"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
)

var (
	// Were a template's __shared__ array visible, all libraries would use the first one loaded, whatever its size.
	baseFlags = strings.Fields("-std=c++17 -shared -fPIC -fvisibility=hidden -w -fno-math-errno -fno-strict-aliasing")
	// These undo what CXX may ask for. Either of the first two would also link code that turns subnormals off.
	ieeeFlags = strings.Fields("-fno-fast-math -fno-unsafe-math-optimizations -fno-finite-math-only -fsigned-zeros")
	// Caches and bundles move between machines, so code is for every processor of its architecture.
	// Turning SSE3 off does the same to all that build on it, such as AVX and FMA.
	portableFlags = map[string][]string{
		"amd64": strings.Fields(`-march=x86-64 -mfpmath=sse
			-mno-sse3 -mno-popcnt -mno-lzcnt -mno-bmi -mno-bmi2 -mno-tbm -mno-movbe`),
		"arm64": strings.Fields("-march=armv8-a"),
	}[runtime.GOARCH]
	// Contraction would fuse a*b + c, which NumPy rounds twice.
	exactFlags = strings.Fields("-ffp-contract=off")
	// -ffast-math would go much further than CUDA does: it assumes that there is no NaN,
	// and can turn subnormals off for the whole process.
	fastMathFlags = strings.Fields("-ffp-contract=fast -freciprocal-math")
	usualFlags    = strings.Fields("-O2 -ftree-vectorize")
	// The sanitizer ends the process on what a GPU would fault on or compute differently.
	strictFlags = strings.Fields(`-O1 -DSHIM_STRICT -fsanitize-undefined-trap-on-error
		-fsanitize=alignment,signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow`)
)

// ownFlags returns the flags for exact and for fast math. They follow those in CXX, and so win over them.
func ownFlags() map[bool][]string {
	optimization := usualFlags
	if driver.Strict.Load() {
		optimization = strictFlags
	}
	common := slices.Concat(ieeeFlags, portableFlags, baseFlags, optimization)
	return map[bool][]string{false: slices.Concat(common, exactFlags), true: slices.Concat(common, fastMathFlags)}
}
