//go:build !gorgonia

package cuda

import "github.com/gpuelem/gpuelem/nvrtc"

func newToolchain(config nvrtc.Config) (toolchain, error) { return loadNVRTC(config) }
