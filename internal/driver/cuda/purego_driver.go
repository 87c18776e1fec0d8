//go:build !gorgonia

package cuda

// Backend names the binding that the program was built with.
const Backend = "cuda"

func newBinding(library string) (binding, error) { return loadDriver(library) }
