package elemwise

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// entry writes the call down as a kernel file would. It is named after its variant's
// source, so every process gives one variant the same name.
func (b *binding) entry(source string) kernelfile.Entry {
	k, hash := b.kernel, sha256.Sum256([]byte(source))
	e := kernelfile.Entry{
		Name: fmt.Sprintf("%s_%x", cmp.Or(k.name, "kernel"), hash[:5]),
		Definition: kernelfile.Definition{
			Ufunc:       k.ufunc,
			Args:        k.signature,
			Body:        k.body,
			Preamble:    k.preamble,
			FastMath:    k.fastMath,
			Associative: k.associative,
		},
		Method: k.method.String(),
	}
	if k.cuda {
		e.Lang = kernelfile.LangCUDA
	}
	options, texts := b.Options, map[string]string{}
	options.Order = layout.OrderK // unless some output is new, and so has it
	for i, arg := range b.Args {
		if b.values[i] != nil && (arg.In || b.Indices == 0) {
			texts[arg.Name] = operand.Text(b.Operands[i])
		} else if arg.Out {
			options.Order = b.Order
		}
	}
	e.SetOptions(options)
	e.SetOperands(texts)
	return e
}

// entryWriter adds entries to a kernel file at once, since a program may never close
// its device. A failure to do so fails no call.
type entryWriter struct {
	file  *kernelfile.Appender
	log   *slog.Logger
	first atomic.Pointer[error]
}

// openEntryWriter returns nil if path is "".
func openEntryWriter(path string, log *slog.Logger) (*entryWriter, error) {
	if path == "" {
		return nil, nil
	}
	file, err := kernelfile.NewAppender(path)
	if err != nil {
		return nil, fmt.Errorf("recording kernels: %w", err)
	}
	return &entryWriter{file: file, log: log}, nil
}

func (w *entryWriter) add(e kernelfile.Entry) {
	if err := w.file.Add(e); err != nil {
		w.log.Warn("cannot record a kernel", "kernel", e.Name, "error", err)
		w.first.CompareAndSwap(nil, new(fmt.Errorf("recording kernels: %w", err)))
	}
}

func (w *entryWriter) failure() error {
	if w == nil || w.first.Load() == nil {
		return nil
	}
	return *w.first.Load()
}
