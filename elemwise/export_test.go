package elemwise

// InUse returns the bytes that the device's open arrays hold.
func (d *Device) InUse() int { return d.pool.InUse() }
