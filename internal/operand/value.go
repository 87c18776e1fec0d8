package operand

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// value is a parsed operand: where its data comes from, and the views taken of it.
type value struct {
	source   any // a scalar.Value, literal, File, Random or reference
	views    []view
	viewText string
}

// reference is the name of another operand.
type reference string

var (
	// A path ends at the first extension that only views could follow. An .npz
	// passes for one, so that the reader can explain what is wrong with it.
	pathAndViews = regexp.MustCompile(`^(.*?\.(?i:np[yz]))((?:\[[^/]*|\.(?:T|transpose|reshape|as_strided)\b[^/]*)?)$`)
	identifier   = regexp.MustCompile(`^[\pL_][\pL\pN_]*`)
)

// parseValue reads the text of an operand, which may refer to the named ones.
func parseValue(text string, names []string) (value, error) {
	source, rest, err := parseSource(text, names)
	if err != nil {
		return value{}, err
	}
	views, err := parseViews(rest)
	return value{source, views, rest}, err
}

func parseSource(text string, names []string) (source any, rest string, err error) {
	if m := pathAndViews.FindStringSubmatch(text); m != nil {
		return File(m[1]), m[2], nil
	}
	if strings.HasPrefix(text, "[") {
		return parseLiteral(text)
	}
	if n, err := parseNumber(text); !errors.Is(err, errNotANumber) {
		v, _ := scalar.From(n.value)
		return v, "", err
	}

	name := identifier.FindString(text)
	rest = text[len(name):]
	sizes, afterSizes, bracketed := enclosed(rest, "[", "]")
	digits, afterDigits, called := enclosed(rest, "(", ")")
	t, typeErr := dtype.Parse(name)
	switch {
	case typeErr == nil && called:
		n, err := parseNumber(strings.TrimSpace(digits))
		if err != nil {
			return nil, "", err
		}
		v, err := n.typed(t)
		return v, afterDigits, err
	case typeErr == nil && bracketed:
		return parseRandom(t, sizes, afterSizes)
	case slices.Contains(names, name):
		return reference(name), rest, nil
	case typeErr == nil:
		return nil, "", fmt.Errorf("random data needs a shape in brackets, as in %s[8,512]", t)
	case name != "" && bracketed:
		return nil, "", fmt.Errorf("%s is neither an operand nor a type: %w", name, typeErr)
	default:
		return nil, "", fmt.Errorf("%.40q is not a .npy file, a number, a [list], a TYPE[shape] or another operand", text)
	}
}

// enclosed splits text that starts with left at the first right.
func enclosed(text, left, right string) (inside, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, left); !ok {
		return "", "", false
	}
	return strings.Cut(text, right)
}
