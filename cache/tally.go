package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Measuring a folder takes a look at every file, which in a large one would cost more
// than a compile. So writers keep a running total there, in a file that holds the bytes
// and the Unix time of the last measuring. It is only a hint: they take no lock, and so
// may lose each other's additions, until the next measuring puts it right.
const (
	tallyName   = ".gpuelem-tally"
	tallyFormat = "%20d %20d\n"
	tallyFrom   = 128 // files; fewer are simply measured
	tallyLife   = 24 * time.Hour
)

// makeRoom holds the folder to its size after a write.
func (f *Folder) makeRoom(written int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.addToTally(written) {
		return nil
	}
	files, err := f.scan()
	if err != nil {
		return err
	}
	keep := f.size
	if sizeOf(files) > f.size {
		keep -= f.size / 8 // so that the next write need not measure again
	}
	_, err = f.keepOnly(files, max(keep, written))
	return err
}

// addToTally reports whether there is a recent tally that has room for what was written.
func (f *Folder) addToTally(written int64) bool {
	file, err := f.openTally(0)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // a lost addition is allowed for
	var total, measured int64
	text := make([]byte, len(fmt.Sprintf(tallyFormat, total, measured)))
	if _, err = file.ReadAt(text, 0); err == nil {
		_, err = fmt.Sscan(string(text), &total, &measured)
	}
	if err != nil || total < 0 || total > f.size-written || time.Since(time.Unix(measured, 0)).Abs() > tallyLife {
		return false
	}
	_, err = file.WriteAt(fmt.Appendf(nil, tallyFormat, total+written, measured), 0)
	return err == nil
}

// resetTally notes what the folder holds. If it cannot, the next writer measures again.
func (f *Folder) resetTally(files []file) {
	_ = os.Remove(filepath.Join(f.dir, tallyName))
	if len(files) < tallyFrom {
		return
	}
	if file, err := f.openTally(os.O_CREATE); err == nil {
		_, _ = fmt.Fprintf(file, tallyFormat, sizeOf(files), time.Now().Unix())
		_ = file.Close()
	}
}

func (f *Folder) openTally(flag int) (*os.File, error) {
	return os.OpenFile(filepath.Join(f.dir, tallyName), os.O_RDWR|noFollow|flag, 0o666)
}
