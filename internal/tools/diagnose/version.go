package diagnose

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/gpuelem/gpuelem/internal/driver/cuda"
)

// Version describes the running command, as in "v0.1.0 (go1.26.0, linux/amd64, back end cuda)".
// For a build from a checkout, Go makes up a version from the revision.
func Version() string {
	version := ""
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "(devel)" {
		version = build.Main.Version
	}
	const system = runtime.GOOS + "/" + runtime.GOARCH
	return fmt.Sprintf("%s (%s, %s, back end %s)", cmp.Or(version, "devel"), runtime.Version(), system, cuda.Backend)
}
