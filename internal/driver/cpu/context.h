// Switching between stacks. A switch is inline and declares every register lost, so the
// compiler saves only what is live. It writes nothing to either stack, and changes stacks
// in one instruction, so a signal may arrive at any point.

namespace shim {

struct Context {
  u64 sp, pc, frame;  // the frame pointer cannot be declared lost
};

#if defined(__x86_64__) && !defined(__APX_F__)

constexpr u64 RETURN_ADDRESS_BYTES = 8;

__forceinline__ u64 stack_pointer() {
  u64 sp;
  asm("mov %%rsp, %0" : "=r"(sp));
  return sp;
}

__forceinline__ void switch_context(Context* from, Context* to) {
  asm volatile(
      "lea 1f(%%rip), %%rax\n"
      "mov %%rsp, (%0)\n"
      "mov %%rax, 8(%0)\n"
      "mov %%rbp, 16(%0)\n"
      "mov (%1), %%rsp\n"
      "mov 16(%1), %%rbp\n"
      "jmp *8(%1)\n"
      "1:"
      : "+D"(from), "+S"(to)
      :
      : "memory", "cc", "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
#ifdef __AVX512F__
        "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27",
        "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#endif
        "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
        "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)");
}

#elif defined(__aarch64__)

constexpr u64 RETURN_ADDRESS_BYTES = 0;

__forceinline__ u64 stack_pointer() {
  u64 sp;
  asm("mov %0, sp" : "=r"(sp));
  return sp;
}

__forceinline__ void switch_context(Context* from, Context* to) {
  register Context* x0 asm("x0") = from;
  register Context* x1 asm("x1") = to;
  // Branch protection lets a jump through x16 land on a function's start, or on hint 36 (bti j).
  asm volatile(
      "mov x2, sp\n"
      "adr x16, 1f\n"
      "stp x2, x16, [%0]\n"
      "str x29, [%0, 16]\n"
      "ldp x2, x16, [%1]\n"
      "ldr x29, [%1, 16]\n"
      "mov sp, x2\n"
      "br x16\n"
      "1: hint 36"
      : "+r"(x0), "+r"(x1)
      :
      : "memory", "cc", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
        "x16", "x17", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30",
#ifndef __APPLE__  // which reserves it
        "x18",
#endif
#ifdef __ARM_FEATURE_SVE
        "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13", "p14", "p15",
#endif
        "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16",
        "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");
}

#else
#error "the CPU device runs barriers and shuffles only on x86-64 (without APX) and AArch64"
#endif

// A context that calls start, which must not return, on the stack below a 16-byte aligned top.
inline Context new_context(void* top, void (*start)()) { return {u64(top) - RETURN_ADDRESS_BYTES, u64(start), 0}; }

}  // namespace shim
