package cuda

import (
	"fmt"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// GPU is one that the driver sees.
type GPU struct {
	driver.Info
	Compiler driver.Compiler
}

// Survey describes every GPU, by its ordinal, and takes none of their memory. There is at
// least one, or else the error that [Open] would return.
func Survey() ([]GPU, error) {
	api, v, count, err := thisMachine().connect()
	if err != nil {
		return nil, err
	}
	gpus := make([]GPU, count)
	for ordinal := range gpus {
		d := &device{api: api, driver: v}
		if err := d.identify(ordinal); err != nil {
			return nil, fmt.Errorf("querying GPU %d: %w", ordinal, err)
		}
		gpus[ordinal] = GPU{d.info, newCompiler(d.arch, v, "")}
	}
	return gpus, nil
}

// KnownArchs names the architectures of desktop and server GPUs, newest first.
func KnownArchs() []string {
	names := make([]string, len(portableArchs))
	for i, arch := range portableArchs {
		names[i] = cubinTarget(arch)
	}
	return names
}
