#include "textflag.h"
#include "go_asm.h"

GLOBL ·threadStart(SB), NOPTR|RODATA, $8
DATA ·threadStart(SB)/8, $start<>(SB)

// In C's convention: void *start(struct call *c) { return c->function(c->args...); }
TEXT start<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ call_function(DI), AX
	MOVQ (call_args+16)(DI), DX
	MOVQ (call_args+8)(DI), SI
	MOVQ call_args(DI), DI
	JMP  AX
