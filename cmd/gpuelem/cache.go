package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/cache"
)

// shortID is as much of an entry's ID as tells it from a million others.
const shortID = 12

func cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Look into the cache of compiled kernels, or make room in it",
		Long: `Look into the cache of compiled kernels, or make room in it. GPUELEM_CACHE_DIR names
its folder, and GPUELEM_CACHE_SIZE its size cap (1GiB by default).`,
		Example: `  gpuelem cache ls
  GPUELEM_CACHE_SIZE=100MB gpuelem cache prune`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("say what to do: dir, ls, source, verify, prune or clear")
		},
	}
	add := func(use, short string, run func(out io.Writer, folder *cache.Folder, words []string) error) *cobra.Command {
		sub := &cobra.Command{
			Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " ")),
			RunE: func(cmd *cobra.Command, words []string) error {
				size, err := cache.DefaultSize()
				if err != nil {
					return err
				}
				if cache.DefaultDir() == "" {
					return errors.New("there is no cache folder, as this user has no home: set GPUELEM_CACHE_DIR")
				}
				return run(cmd.OutOrStdout(), cache.Open(cache.DefaultDir(), size), words)
			},
		}
		cmd.AddCommand(sub)
		return sub
	}
	add("dir", "Print the folder's path", func(out io.Writer, _ *cache.Folder, _ []string) error {
		_, err := fmt.Fprintln(out, cache.DefaultDir())
		return err
	})
	add("ls", "List the entries, from the most recently used", listEntries)
	source := add("source ID", "Print the CUDA C of the entry whose ID starts so", printSource)
	source.ValidArgsFunction = onlyFirst(completeEntryID)
	add("verify", "Check every entry, and fail if any is damaged", verifyEntries)
	add("prune", "Delete damaged entries, and the least recently used down to the size cap",
		removeWith((*cache.Folder).Prune))
	add("clear", "Delete every entry, and nothing else", removeWith((*cache.Folder).Clear))
	return cmd
}

func listEntries(out io.Writer, folder *cache.Folder, _ []string) error {
	entries, err := folder.List()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tNAME\tTARGET\tSIZE\tLAST USE\tVARIANT")
	var total int64
	for _, e := range entries {
		switch {
		case errors.Is(e.Err, errors.ErrUnsupported):
			e.Name = "(another release's)"
		case errors.Is(e.Err, cache.ErrDamaged):
			e.Name = "(damaged)"
		case e.Err != nil:
			e.Name = "(unreadable)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			e.ID[:shortID], printable(e.Name), e.Target, sizeText(e.Size), e.LastUse.Format(time.DateTime), e.Variant)
		total += e.Size
	}
	fmt.Fprintf(table, "%s, %s\n", english.Plural(len(entries), "entry", ""), sizeText(total))
	return table.Flush()
}

// printable keeps a kernel's name from breaking the table, or steering the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}

func printSource(out io.Writer, folder *cache.Folder, words []string) error {
	e, err := folder.Find(words[0])
	if err == nil {
		_, err = io.WriteString(out, e.Source)
	}
	return err
}

func verifyEntries(out io.Writer, folder *cache.Folder, _ []string) error {
	entries, err := folder.List()
	if err != nil {
		return err
	}
	var faults []error
	for _, e := range entries {
		if e.Err != nil && !errors.Is(e.Err, errors.ErrUnsupported) {
			faults = append(faults, e.Err)
		}
	}
	checked := english.Plural(len(entries), "entry", "")
	if len(faults) > 0 {
		return fmt.Errorf("%d of %s cannot be used; `gpuelem cache prune` deletes those that are damaged:\n%w",
			len(faults), checked, errors.Join(faults...))
	}
	_, err = fmt.Fprintf(out, "%s, none damaged\n", checked)
	return err
}

func removeWith(remove func(*cache.Folder) (cache.Removed, error)) func(io.Writer, *cache.Folder, []string) error {
	return func(out io.Writer, folder *cache.Folder, _ []string) error {
		removed, err := remove(folder)
		files := english.Plural(removed.Files, "file", "")
		_, writeErr := fmt.Fprintf(out, "deleted %s, %s\n", files, sizeText(removed.Bytes))
		return errors.Join(err, writeErr)
	}
}

func sizeText(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
