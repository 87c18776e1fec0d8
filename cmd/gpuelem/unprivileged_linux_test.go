package main

import (
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

func init() { programs["unprivileged"] = unprivileged }

// unprivileged PROGRAM ARG... runs a program that file modes bind, even as root.
func unprivileged() {
	runtime.LockOSThread()
	program, err := exec.LookPath(os.Args[1])
	if err == nil && os.Geteuid() == 0 {
		err = unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0)
	}
	if err == nil {
		err = syscall.Exec(program, os.Args[1:], os.Environ())
	}
	log.Fatal(err)
}
