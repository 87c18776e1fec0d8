package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// moduleRoot is where the docs' commands and paths start.
const moduleRoot = "../.."

// page is what the tests check of one Markdown file.
type page struct {
	path    string // from moduleRoot
	blocks  []excerpt
	spans   []excerpt
	links   []excerpt
	anchors []string
}

// excerpt is a code block, a span of code or a link's target.
type excerpt struct {
	at   string // the file and line
	text string
	// tag is a block's info string. For a span in a table it is the column's heading.
	tag string
	// each is the command that a comment before a table gives, for a span in its first column.
	each string
}

var (
	eachComment  = regexp.MustCompile(`(?s)^<!-- each: (.*) -->`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

// pages reads the README, the manual, and whatever the examples have.
func pages(t *testing.T) (list []page) {
	t.Helper()
	for _, path := range moduleFiles(t) {
		if top, _, _ := strings.Cut(path, "/"); filepath.Ext(path) == ".md" && (top == path || top == "docs" || top == "examples") {
			list = append(list, parsePage(path, []byte(readModuleFile(t, path))))
		}
	}
	if len(list) == 0 {
		t.Fatal("found no pages")
	}
	return list
}

func parsePage(path string, source []byte) page {
	p := page{path: path}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		e := excerpt{at: fmt.Sprintf("%s:%d", path, 1+bytes.Count(source[:max(0, node.Pos())], []byte("\n")))}
		switch n := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			if fenced, ok := n.(*ast.FencedCodeBlock); ok && fenced.Info != nil {
				e.tag = string(fenced.Info.Value(source))
			}
			e.text = string(n.Lines().Value(source))
			p.blocks = append(p.blocks, e)
		case *ast.CodeSpan:
			e.text = plainText(n, source)
			if cell, ok := n.Parent().(*tables.TableCell); ok {
				e.tag, e.each = aboutCell(cell, source)
			}
			p.spans = append(p.spans, e)
		case *ast.Link:
			e.text = string(n.Destination)
			p.links = append(p.links, e)
		case *ast.Image:
			e.text = string(n.Destination)
			p.links = append(p.links, e)
		case *ast.Heading:
			words := notInAnchors.ReplaceAllString(strings.ToLower(plainText(n, source)), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(words, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func aboutCell(cell *tables.TableCell, source []byte) (heading, each string) {
	table := cell.Parent().Parent()
	top := table.FirstChild().FirstChild()
	for left := cell.PreviousSibling(); left != nil; left = left.PreviousSibling() {
		top = top.NextSibling()
	}
	if comment, ok := table.PreviousSibling().(*ast.HTMLBlock); ok && cell.PreviousSibling() == nil {
		if m := eachComment.FindSubmatch(comment.Lines().Value(source)); m != nil {
			each = string(m[1])
		}
	}
	return plainText(top, source), each
}

func plainText(node ast.Node, source []byte) (s string) {
	if t, ok := node.(*ast.Text); ok {
		return strings.ReplaceAll(string(t.Value(source)), "\n", " ")
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		s += plainText(child, source)
	}
	return s
}

// moduleFiles lists the module's files and folders.
func moduleFiles(t *testing.T) (paths []string) {
	t.Helper()
	fixture.NoError(t, filepath.WalkDir(moduleRoot, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "fuzz"}, entry.Name()) {
			return filepath.SkipDir
		}
		paths = append(paths, strings.TrimPrefix(path, moduleRoot+"/"))
		return err
	}))
	return paths
}

func readModuleFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(moduleRoot, path))
	fixture.NoError(t, err)
	return string(data)
}

func inModule(path string) bool {
	matches, _ := filepath.Glob(filepath.Join(moduleRoot, path))
	return len(matches) > 0
}
