package elemwise

// InUse returns the bytes that the device's open arrays hold.
func (d *Device) InUse() int { return d.pool.InUse() }

// Peak returns the most that they, and any scratch memory, have held at once.
func (d *Device) Peak() int { return d.pool.Peak() }
