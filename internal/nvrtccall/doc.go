// Package nvrtccall calls nvrtcCompileProgram for both bindings, so that a compile cannot
// end the process.
//
// Called directly, it can in two ways. In a process's first compile, NVRTC puts its own
// handlers on SIGINT and SIGTERM, which exit. And it recurses as deeply as the source
// nests, on a stack whose size comes from `ulimit -s`.
package nvrtccall
