// Package signals keeps Go's signal handlers working across a call to NVRTC.
//
// In a process's first compile, NVRTC replaces three handlers and then puts them back
// with signal(3), which drops their SA_ONSTACK flag. Go needs that flag: without it, a
// later SIGTERM or Ctrl-C crashes the process instead of reaching os/signal.
package signals
