package cuda

// eventCalls are the loaded driver's functions for events.
type eventCalls struct {
	cuEventCreate      func(event *handle, flags uint32) code
	cuEventDestroy     func(event handle) code
	cuEventRecord      func(event, stream handle) code
	cuEventQuery       func(event handle) code
	cuEventSynchronize func(event handle) code
	cuEventElapsedTime func(milliseconds *float32, start, end handle) code
	cuStreamWaitEvent  func(stream, event handle, flags uint32) code
}

func (p *loadedDriver) eventEntries() []entryPoint {
	return []entryPoint{
		{"cuEventCreate", &p.cuEventCreate},
		{"cuEventDestroy_v2", &p.cuEventDestroy},
		{"cuEventRecord", &p.cuEventRecord},
		{"cuEventQuery", &p.cuEventQuery},
		{"cuEventSynchronize", &p.cuEventSynchronize},
		{"cuEventElapsedTime", &p.cuEventElapsedTime},
		{"cuStreamWaitEvent", &p.cuStreamWaitEvent},
	}
}

func (p *loadedDriver) createEvent(timed bool) (event handle, err error) {
	const disableTiming = 2
	flags := uint32(disableTiming)
	if timed {
		flags = 0
	}
	err = p.check(p.cuEventCreate(&event, flags))
	return event, err
}

func (p *loadedDriver) destroyEvent(event handle) error { return p.check(p.cuEventDestroy(event)) }

func (p *loadedDriver) recordEvent(event, stream handle) error {
	return p.check(p.cuEventRecord(event, stream))
}

func (p *loadedDriver) awaitEvent(event, stream handle) error {
	return p.check(p.cuStreamWaitEvent(stream, event, 0))
}

func (p *loadedDriver) queryEvent(event handle) (bool, error) {
	c := p.cuEventQuery(event)
	if c == notReady {
		return false, nil
	}
	return c == 0, p.check(c)
}

func (p *loadedDriver) synchronizeEvent(event handle) error {
	return p.check(p.cuEventSynchronize(event))
}

func (p *loadedDriver) elapsed(start, end handle) (milliseconds float32, err error) {
	err = p.check(p.cuEventElapsedTime(&milliseconds, start, end))
	return milliseconds, err
}
