// Chart draws measured times against their floor, for the README, or prints them as the table
// of docs/performance.md. From the module's root:
//
//	go run ./internal/cmd/chart ours.json peers.json > docs/speed.svg
//	go run ./internal/cmd/chart --table ours.json peers.json
//
// The files are those that `gpuelem bench --json` and testdata/bench/peers.py write.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

func main() {
	asTable := pflag.Bool("table", false, "print a Markdown table, in place of SVG")
	workloads := pflag.String("workloads", "testdata/bench/workloads.toml", "the kernel `file` that lists the rows")
	pflag.Parse()
	write := writeSVG
	if *asTable {
		write = writeTable
	}
	if err := run(os.Stdout, write, *workloads, pflag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "chart:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, write func(io.Writer, results) error, workloads string, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name the JSON files that have the times")
	}
	file, err := kernelfile.Load(workloads)
	if err != nil {
		return err
	}
	var names []string
	for _, e := range file.Entries {
		names = append(names, e.Name)
	}
	r, err := load(names, paths)
	if err != nil {
		return err
	}
	return write(w, r)
}
