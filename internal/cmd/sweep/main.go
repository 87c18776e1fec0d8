// Sweep prints a random sample of layouts, or of sorts and searches, as a kernel file for `gpuelem bench`:
//
//	go run ./internal/cmd/sweep -seed 1 > sweep.toml
//	go run ./internal/cmd/sweep -order -seed 1 > order.toml
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/tools/sweep"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("sweep: ")
	seed := flag.Uint64("seed", 1, "which sample to draw")
	bytes := flag.Int("bytes", sweep.FullBytes, "the least that a case reads and writes")
	order := flag.Bool("order", false, "draw the cases that sort, select and search instead")
	elements := flag.Int("elements", sweep.FullElements, "with -order, the most that a case has")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: the file goes to standard output", flag.Arg(0))
	}
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "bytes" && *order || f.Name == "elements" && !*order {
			log.Fatal("-elements sets the size of the cases of -order, and -bytes that of the others")
		}
	})

	var entries []kernelfile.Entry
	var err error
	sizeFlags := fmt.Sprint("-bytes ", *bytes)
	if *order {
		sizeFlags = fmt.Sprint("-order -elements ", *elements)
		entries, err = sweep.Order(*seed, *elements)
	} else {
		entries, err = layouts(*seed, *bytes)
	}
	if err != nil {
		log.Fatal(err)
	}
	w := bufio.NewWriter(os.Stdout)
	fmt.Fprintf(w, "# go run ./internal/cmd/sweep -seed %d %s\n", *seed, sizeFlags)
	for _, e := range entries {
		fmt.Fprint(w, "\n", e)
	}
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
}

func layouts(seed uint64, bytes int) ([]kernelfile.Entry, error) {
	cases, err := sweep.Generate(seed, bytes)
	entries := make([]kernelfile.Entry, len(cases))
	for i, c := range cases {
		entries[i] = c.Entry
	}
	return entries, err
}
