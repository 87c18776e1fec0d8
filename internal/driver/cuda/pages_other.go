//go:build !linux

package cuda

func preferHugePages([]byte) {}
