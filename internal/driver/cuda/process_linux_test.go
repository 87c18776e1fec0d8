package cuda

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"
)

const childSetting = "GPUELEM_TEST_CHILD"

// inNewProcess runs the test again in a process that has compiled nothing, after a shell
// command. It reports whether the caller is that process.
func inNewProcess(t *testing.T, setUp string) bool {
	t.Helper()
	if os.Getenv(childSetting) != "" {
		return true
	}
	compile(t, newCompiler(90, anyDriver, ""), emptyEcho) // which skips where there is no NVRTC
	self, err := os.Executable()
	noError(t, err)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", setUp+` && exec "$@"`, "sh", self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childSetting+"=1")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("the process ended with error %v:\n%.2000s", err, out)
	}
	return false
}

// duringACompile calls check over and over, from before a compile until its end.
func duringACompile(t *testing.T, check func()) {
	t.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := newCompiler(90, anyDriver, "").Compile(emptyEcho, false)
		done <- err
	}()
	for len(done) == 0 && !t.Failed() {
		check()
	}
	noError(t, <-done)
}

func TestSignalsArriveDuringTheFirstCompile(t *testing.T) {
	if !inNewProcess(t, "true") {
		return
	}
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, syscall.SIGINT, syscall.SIGTERM)
	duringACompile(t, func() {
		for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			noError(t, syscall.Kill(os.Getpid(), sent))
			select {
			case <-arrived:
			case <-time.After(time.Minute):
				t.Errorf("%v was lost", sent)
			}
		}
	})
}

func TestACompileLeavesTheStackLimit(t *testing.T) {
	if !inNewProcess(t, "ulimit -S -s 4096") {
		return
	}
	duringACompile(t, func() {
		var limit syscall.Rlimit
		noError(t, syscall.Getrlimit(syscall.RLIMIT_STACK, &limit))
		if limit.Cur != 4096<<10 {
			t.Errorf("the limit became %d", limit.Cur)
		}
	})
}

// With no limit, threads get 2 MB, so a small limit is the harder case.
func TestADeepSourceCompilesUnderASmallStackLimit(t *testing.T) {
	if !inNewProcess(t, "ulimit -s 256") {
		return
	}
	var chain strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&chain, "if (x == %d) y = 1; else ", i)
	}
	image := compile(t, newCompiler(90, anyDriver, ""), `extern "C" __global__ void deep(int x, int y) { `+chain.String()+"y = 2; }")
	if !strings.Contains(string(image.Code), "deep") {
		t.Error("the code lacks the kernel")
	}
}
