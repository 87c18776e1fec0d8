// Package intmath has the integer arithmetic that planners share.
package intmath

import "math/bits"

// Abs returns the magnitude of n.
func Abs(n int) int { return max(n, -n) }

// CeilDiv divides a >= 0 by b > 0, rounding up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp returns the first multiple that is at least n.
func RoundUp(n, multiple int) int { return CeilDiv(n, multiple) * multiple }

// CeilPow2 returns the first power of two that is at least n.
func CeilPow2(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

// FloorPow2 returns the last power of two that is at most n, or 1 if there is none.
func FloorPow2(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }
