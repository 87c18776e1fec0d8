//go:build !linux

package signals

// Preserve only calls compile, as there is no NVRTC to load here.
func Preserve(compile func()) { compile() }
