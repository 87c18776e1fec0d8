package cuda

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// deviceCompiler is the compiler of an open GPU, which can also judge code that was built elsewhere.
type deviceCompiler struct {
	*compiler
	device *device
}

// CheckImage reports an image that is from an NVRTC too new for the driver.
func (c deviceCompiler) CheckImage(image driver.Image) error {
	var major, minor int
	_, _ = fmt.Sscanf(image.Compiler, "NVRTC %d.%d", &major, &minor) // another name is left for Load to judge
	from, supported := version(major*1000+minor*10), c.device.driver
	switch isPTX := strings.HasPrefix(image.Target, "compute_"); {
	case isPTX && from > supported && c.refusesPTX(image.Code):
		return fmt.Errorf("its PTX is from %s, and the driver supports only CUDA %s: update the driver, "+
			"or build it again with %s in --arch or with an NVRTC no newer than the driver",
			image.Compiler, supported, c.targets[0])
	case !isPTX && from.major() > supported.major():
		return fmt.Errorf("its cubins are from %s, and the driver supports only CUDA %s: update the driver, "+
			"or build it again with NVRTC %d", image.Compiler, supported, supported.major())
	}
	return nil
}

// refusesPTX asks the driver, as some releases write the same version of PTX as the one before.
func (c deviceCompiler) refusesPTX(ptx []byte) bool {
	d := c.device
	err := d.do("trying some PTX", func() error {
		module, err := d.api.loadModule(ptx)
		if err != nil {
			return err
		}
		return d.api.unloadModule(module)
	})
	return codeOf(err) == unsupportedPTXVersion
}
