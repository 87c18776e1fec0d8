#include "textflag.h"
#include "go_asm.h"

GLOBL ·threadStart(SB), NOPTR|RODATA, $8
DATA ·threadStart(SB)/8, $start<>(SB)

// In C's convention: void *start(struct call *c) { return c->function(c->args...); }
TEXT start<>(SB), NOSPLIT|NOFRAME, $0
	MOVD call_function(R0), R16
	MOVD (call_args+16)(R0), R2
	MOVD (call_args+8)(R0), R1
	MOVD call_args(R0), R0
	JMP  (R16)
