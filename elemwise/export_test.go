package elemwise

import "github.com/gpuelem/gpuelem/internal/driver"

// OpenThrough is Open("auto"), with every call to the driver going through what wrap returns.
func OpenThrough(wrap func(driver.Device) driver.Device, options ...DeviceOption) (*Device, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	b, err := openBackend("auto", s.nvrtc)
	if err != nil {
		return nil, err
	}
	b.driver = wrap(b.driver)
	return b.open(s)
}
