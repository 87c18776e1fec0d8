package cuda

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
)

// If NVRTC has spoilt a handler, in this test or an earlier one, the signal is fatal.
func TestSignalsArriveAfterACompile(t *testing.T) {
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ)
	defer signal.Stop(arrived)

	image := compile(t, newCompiler(75, anyDriver, ""), emptyEcho)
	if dev, _, err := Open(0, ""); err == nil {
		// The driver has a compiler of its own, for PTX.
		if image.Target != "compute_75" {
			image = compile(t, Compilers([]string{"compute_75"}, "")[0], emptyEcho)
		}
		_, err = dev.Load(image.Code, "echo")
		noError(t, err)
		noError(t, dev.Close())
	}

	// An idle thread would survive a spoilt handler, so the signal goes to this one.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ} {
		noError(t, syscall.Tgkill(os.Getpid(), syscall.Gettid(), sent))
		if got := <-arrived; got != sent {
			t.Errorf("sent %v, and got %v", sent, got)
		}
	}
}
