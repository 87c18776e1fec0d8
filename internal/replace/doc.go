// Package replace writes the files that users name, so that a failure loses nothing.
package replace
