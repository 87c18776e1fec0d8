package native

import (
	"errors"
	"fmt"

	"golang.org/x/sys/windows"
)

var errWindows = fmt.Errorf("%w: on Windows gpuelem gives a kernel's source, but cannot compile or run it; use Linux",
	errors.ErrUnsupported)

func Supported() error                         { return errWindows }
func Open(string) (Library, error)             { return 0, errWindows }
func OpenResolved(string) (Library, error)     { return 0, errWindows }
func (Library) Symbol(string) (uintptr, error) { return 0, errWindows }
func (Library) Close() error                   { return errWindows }
func FileOf(uintptr) string                    { return "" }
func String(text *byte) string                 { return windows.BytePtrToString(text) }
func Map(int) ([]byte, error)                  { return nil, errWindows }
func Reserve(int) ([]byte, error)              { return nil, errWindows }
func Unmap([]byte) error                       { return errWindows }
func Allow([]byte) error                       { return errWindows }
func Forbid([]byte) error                      { return errWindows }
func IsMapped(_, _ uintptr) bool               { return false }
