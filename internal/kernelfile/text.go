package kernelfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTextBytes stops an endless or a mistaken file. It is well above a body's own limit.
const maxTextBytes = 64 << 20

// ReadText returns the text of a file in UTF-8, or in UTF-16 with a byte order mark.
func ReadText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	return readText(path, f)
}

func readText(name string, r io.Reader) (string, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxTextBytes+1))
	if len(text) > maxTextBytes {
		return "", fmt.Errorf("%s is longer than the limit of %d MiB", name, maxTextBytes>>20)
	}
	return string(text), err
}
