//go:build !gorgonia

package cuda

const backend = "cuda"

func newBinding(library string) (binding, error) { return loadDriver(library) }
