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

// OwnStreams returns the handles of the streams that take the work which names none.
func OwnStreams(d *Device) []uintptr {
	handles := []uintptr{uintptr(d.streams.Main().Handle())}
	for range 7 {
		handles = append(handles, uintptr(d.streams.Spread(nil).Handle()))
	}
	return handles
}

// OpenWith opens a device that has its own driver and compiler.
func OpenWith(device driver.Device, compiler driver.Compiler, options ...DeviceOption) (*Device, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	return newBackend("test", device, compiler).open(s)
}
