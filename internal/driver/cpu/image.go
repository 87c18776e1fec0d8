package cpu

import (
	"cmp"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/native"
)

// imagesOpened numbers the files. Given a name that it has loaded, the dynamic loader
// returns that library without reading the file, and a random name can repeat.
var imagesOpened atomic.Uint64

// createTemp is a variable so that a test can make its random part repeat.
var createTemp = os.CreateTemp

// openImage goes through a file, since that is all that the dynamic loader reads.
func openImage(image []byte) (native.Library, error) {
	file, err := createTemp("", fmt.Sprintf("gpuelem-%d-*.so", imagesOpened.Add(1)))
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // a leftover does no harm
	_, err = file.Write(image)
	if err = cmp.Or(err, file.Close()); err != nil {
		return 0, err
	}
	return native.OpenResolved(file.Name())
}
