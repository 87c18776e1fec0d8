package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// The scripts check that no other kind of file gets one.
func TestATerminalGetsAProgressBar(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	fixture.NoError(t, err)
	defer screen.Close()
	fixture.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	fixture.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|syscall.O_NOCTTY, 0)
	fixture.NoError(t, err)

	fixture.NoError(t, newBar(terminal, "warming", 2).Add(1))
	fixture.NoError(t, terminal.Close())
	if shown, _ := io.ReadAll(screen); !strings.Contains(string(shown), "(1/2)") { // reading ends in EIO
		t.Errorf("the terminal shows %q", shown)
	}
}
