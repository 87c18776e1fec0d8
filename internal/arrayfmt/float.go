package arrayfmt

import (
	"math"
	"strings"
)

const (
	maxPlaces = 8    // after the point, in an array
	tiny      = 1e-4 // smaller magnitudes get an exponent
	maxSpread = 1000 // so do arrays whose magnitudes differ by a larger factor
)

// plus is what stands before a number that has no minus sign.
type plus string

const (
	noPlus   plus = ""
	withPlus plus = "+"
)

func (p plus) before(number string) string {
	if strings.HasPrefix(number, "-") {
		return number
	}
	return string(p) + number
}

// column returns the text of each value, in one notation and one width, with the
// points in line.
func (f floatType) column(values []float64, sign plus) []string {
	n := f.notationFor(values)

	numerals := make([]numeral, len(values))
	var whole, places, exponent int // the widest of each part
	for i, x := range values {
		if !isFinite(x) {
			continue
		}
		num := f.shortest(x, n)
		if len(num.fraction) > maxPlaces {
			num = newNumeral(x, n, maxPlaces)
			num.fraction = strings.TrimRight(num.fraction, "0")
		}
		numerals[i] = num
		whole = max(whole, len(sign.before(num.whole)))
		places = max(places, len(num.fraction))
		exponent = max(exponent, len(num.exponent))
	}

	texts := make([]string, len(values))
	width := 0
	for i, x := range values {
		switch num := numerals[i]; {
		case !isFinite(x):
			texts[i] = sign.before(nonFinite(x))
		case n == positional:
			texts[i] = padLeft(sign.before(num.whole), whole) + "." + padRight(num.fraction, places)
		default:
			// A short fraction is filled with the value's own digits, not with zeros.
			if len(num.fraction) < places {
				num = newNumeral(x, n, places)
			}
			zeros := strings.Repeat("0", max(exponent-len(num.exponent), 0))
			texts[i] = sign.before(num.whole) + "." + num.fraction + "e" + num.exponent[:1] + zeros + num.exponent[1:]
		}
		width = max(width, len(texts[i]))
	}
	for i, text := range texts {
		texts[i] = padLeft(text, width)
	}
	return texts
}

// notationFor picks the notation of a whole array. NumPy does this arithmetic in
// the array's own type, which decides the cases on a boundary.
func (f floatType) notationFor(values []float64) notation {
	least, most := math.Inf(1), 0.0
	for _, x := range values {
		if x != 0 && isFinite(x) {
			least, most = min(least, math.Abs(x)), max(most, math.Abs(x))
		}
	}
	if most >= f.arrayLimit || least < f.round(tiny) || f.round(most/least) > maxSpread {
		return scientific
	}
	return positional
}

// scalar returns the text of a lone number. A whole one ends in wholeSuffix.
func (f floatType) scalar(x float64, sign plus, wholeSuffix string) string {
	if !isFinite(x) {
		return sign.before(nonFinite(x))
	}
	n := positional
	if size := math.Abs(x); size != 0 && (size < tiny || size >= f.scalarLimit) {
		n = scientific
	}
	num := f.shortest(x, n)
	text := sign.before(num.whole)
	switch {
	case num.fraction != "":
		text += "." + num.fraction
	case n == positional:
		text += wholeSuffix
	}
	if n == scientific {
		text += "e" + num.exponent
	}
	return text
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func nonFinite(x float64) string {
	switch {
	case x > 0:
		return "inf"
	case x < 0:
		return "-inf"
	default:
		return "nan"
	}
}
