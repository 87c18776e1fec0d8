package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// An entry's file holds, in this order:
//
//	the line "gpuelem kernel 1\n", where 1 is the format version
//	the fields source, options and target, which end the header
//	the fields compiler and code
//	the SHA-256 of all of the above
//
// A field is a little-endian 64-bit length and that many bytes. The file's name
// is the SHA-256 of its header in hexadecimal, and the extension.
const (
	signature = "gpuelem kernel 1\n"
	extension = ".gpukernel"
)

// slot is the place of one source's code for one target.
type slot struct {
	target string
	header []byte
	name   string
}

func newSlot(key Key, target string) slot {
	header := []byte(signature)
	for _, field := range []string{key.Source, key.Options, target} {
		header = appendField(header, field)
	}
	sum := sha256.Sum256(header)
	return slot{target: target, header: header, name: hex.EncodeToString(sum[:]) + extension}
}

func (s slot) encode(e *Entry) []byte {
	data := appendField(slices.Clone(s.header), e.Compiler)
	data = appendField(data, e.Code)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

// decode returns nil unless data is a whole entry that belongs in this slot.
func (s slot) decode(data []byte) *Entry {
	end := len(data) - sha256.Size
	if end < 0 || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil
	}
	rest, ok := bytes.CutPrefix(data[:end], s.header)
	if !ok {
		return nil
	}
	compiler, rest, ok := cutField(rest)
	if !ok {
		return nil
	}
	code, rest, ok := cutField(rest)
	if !ok || len(rest) > 0 {
		return nil
	}
	return &Entry{Target: s.target, Compiler: string(compiler), Code: code}
}

func appendField[T string | []byte](data []byte, field T) []byte {
	data = binary.LittleEndian.AppendUint64(data, uint64(len(field)))
	return append(data, field...)
}

func cutField(data []byte) (field, rest []byte, ok bool) {
	if len(data) < 8 {
		return nil, nil, false
	}
	size, data := binary.LittleEndian.Uint64(data), data[8:]
	if size > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size:size], data[size:], true
}
