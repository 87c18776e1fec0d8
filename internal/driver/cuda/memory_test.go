//go:build !gorgonia

package cuda

import "testing"

func TestAGPUThatCannotRegisterHostMemory(t *testing.T) {
	library := fakeDriver(t, failing("cuMemHostRegister_v2", notSupported)...)
	r := newRig(t, openFake(t, library, 0), fakeCubin)
	testDevice(t, r)
	noError(t, r.close())
	wantReleased(t, library)
}
