package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// ErrDamaged marks an entry or a bundle that is cut, changed or not gpuelem's at all.
var ErrDamaged = errors.New("damaged")

func damagef(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{ErrDamaged}, args...)...)
}

// format is the frame of both kinds of file: a line such as "gpuelem kernel 1",
// some fields, and the SHA-256 of all that. A field is a little-endian 64-bit
// length and that many bytes.
//
// Every version must keep the line's form and the checksum, so that one release
// can tell another's files from damage.
type format struct {
	kind    string
	version int
}

func (f format) magic() []byte { return []byte("gpuelem " + f.kind + " ") }

func (f format) start() []byte { return fmt.Appendln(f.magic(), f.version) }

func appendFields(data []byte, fields ...string) []byte {
	for _, field := range fields {
		data = append(binary.LittleEndian.AppendUint64(data, uint64(len(field))), field...)
	}
	return data
}

func seal(data []byte) []byte {
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

// read splits a whole file into its fields. It stops early in a file of another kind,
// which could be of any length. For another version, the error matches [errors.ErrUnsupported].
func (f format) read(r io.Reader) ([][]byte, error) {
	magic := f.magic()
	start, err := io.ReadAll(io.LimitReader(r, int64(len(magic))))
	switch {
	case err != nil:
		return nil, err
	case len(start) == 0:
		return nil, damagef("it is empty")
	case !bytes.HasPrefix(magic, start):
		return nil, damagef("it does not start as a gpuelem %s does", f.kind)
	}
	data, err := io.ReadAll(io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return nil, err
	}

	end := len(data) - sha256.Size
	if end < 0 || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, damagef("its checksum is wrong, so it was cut short or changed")
	}
	rest, ok := bytes.CutPrefix(data[:end], f.start())
	if !ok {
		line, _, _ := bytes.Cut(data, []byte("\n"))
		return nil, fmt.Errorf("%w: its format is %.30q, from a later release than this one", errors.ErrUnsupported, line)
	}

	var fields [][]byte
	for len(rest) > 0 {
		if len(rest) < 8 || binary.LittleEndian.Uint64(rest) > uint64(len(rest)-8) {
			return nil, damagef("a field runs past its end")
		}
		next := 8 + binary.LittleEndian.Uint64(rest)
		fields, rest = append(fields, rest[8:next:next]), rest[next:]
	}
	return fields, nil
}
