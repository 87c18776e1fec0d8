// A stand-in for libcuda with two GPUs, whose memory is the host's. It knows one
// kernel, the tests' echo, and refuses what the real driver would.
//
// Macros set it up: VERSION, GPUS, and FAIL with CODE, which make the function of
// that name return that code.

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<cuda.h>)
#include <cuda.h> // holds the definitions below to the real signatures
#else
typedef int CUresult, CUdevice, CUdevice_attribute;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUstream, *CUmodule, *CUfunction;
#endif

#ifndef VERSION
#define VERSION 13000
#endif
#ifndef GPUS
#define GPUS 2
#endif
#ifndef FAIL
#define FAIL ""
#define CODE 0
#endif

enum { MEMORY = 1 << 30, PARAMS = 512 };

static char contexts[2], streams[2], module, echo; // their addresses are the handles
static _Thread_local char *current;
static atomic_int live, fault;

// fake_live counts the contexts, streams, modules and allocations still held.
int fake_live(void) { return live; }

#define REQUIRE(condition, code) \
  if (!(condition)) return code
#define ENTER REQUIRE(!CODE || strcmp(__func__, FAIL) != 0, CODE)
#define IN_CONTEXT ENTER; REQUIRE(current, 201)
#define ON(stream) IN_CONTEXT; REQUIRE((char *)stream == &streams[current - contexts], 400)

CUresult cuInit(unsigned flags) { ENTER; return flags ? 1 : 0; }
CUresult cuDriverGetVersion(int *version) { ENTER; *version = VERSION; return 0; }
CUresult cuDeviceGetCount(int *count) { ENTER; *count = GPUS; return 0; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { ENTER; *device = ordinal; return 0; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { ENTER; snprintf(name, size, "Fake %d", device); return 0; }
CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device) { ENTER; *size = 80ull * MEMORY; return 0; }

CUresult cuGetErrorName(CUresult code, const char **name) {
  *name = code == 700 ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR";
  return code == 34 ? 34 : 0; // the toolkit's stub fails this call too
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER;
  switch ((int)attribute) {
    case 1: *value = 1024; return 0;
    case 5: *value = 0x7fffffff; return 0;
    case 75: *value = device ? 8 : 9; return 0;
    case 76: *value = device ? 6 : 0; return 0;
  }
  return 1;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { ENTER; *context = (CUcontext)&contexts[device]; live++; return 0; }
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) { ENTER; live--; return 0; }
CUresult cuCtxSetCurrent(CUcontext context) { ENTER; current = (char *)context; return 0; }

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == 1, 1); // non-blocking
  *stream = (CUstream)&streams[current - contexts];
  live++;
  return 0;
}

CUresult cuStreamDestroy_v2(CUstream stream) { ON(stream); live--; return 0; }

// A fault is reported only once, so that it is the caller who must remember it.
CUresult cuStreamSynchronize(CUstream stream) { ON(stream); return atomic_exchange(&fault, 0); }

CUresult cuMemAlloc_v2(CUdeviceptr *addr, size_t size) {
  IN_CONTEXT;
  REQUIRE(size <= MEMORY, 2);
  *addr = (CUdeviceptr)malloc(size);
  live++;
  return 0;
}

CUresult cuMemFree_v2(CUdeviceptr addr) { IN_CONTEXT; free((void *)addr); live--; return 0; }
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr dst, const void *src, size_t size, CUstream stream) { ON(stream); memcpy((void *)dst, src, size); return 0; }
CUresult cuMemcpyDtoHAsync_v2(void *dst, CUdeviceptr src, size_t size, CUstream stream) { ON(stream); memcpy(dst, (void *)src, size); return 0; }
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream stream) { ON(stream); memcpy((void *)dst, (void *)src, size); return 0; }
CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t size, CUstream stream) { ON(stream); memset((void *)dst, value, size); return 0; }

// Takes any cubin, and PTX from a toolkit no newer than the driver.
CUresult cuModuleLoadData(CUmodule *loaded, const void *image) {
  IN_CONTEXT;
  if (strncmp(image, "\177ELF", 4) != 0) {
    const char *release = strstr(image, "release ");
    int major, minor;
    REQUIRE(release && sscanf(release, "release %d.%d", &major, &minor) == 2, 200);
    REQUIRE(major * 1000 + minor * 10 <= VERSION, 222);
  }
  *loaded = (CUmodule)&module;
  live++;
  return 0;
}

CUresult cuModuleUnload(CUmodule loaded) { IN_CONTEXT; REQUIRE((char *)loaded == &module, 400); live--; return 0; }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule loaded, const char *name) {
  IN_CONTEXT;
  REQUIRE((char *)loaded == &module, 400);
  REQUIRE(strcmp(name, "echo") == 0, 500);
  *function = (CUfunction)&echo;
  return 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned shared, CUstream stream, void **params, void **extra) {
  ON(stream);
  REQUIRE((char *)function == &echo, 400);
  REQUIRE(gridX && gridY == 1 && gridZ == 1 && blockX && blockY == 1 && blockZ == 1 && !shared && !extra, 1);
  unsigned long long *out = *(unsigned long long **)params[0];
  if (!out) {
    fault = 700;
    return 0;
  }
  out[0] = (unsigned long long)gridX << 32 | blockX;
  out[1] = *(unsigned *)params[1];
  for (int i = 2; i < PARAMS; i++) out[i] = *(unsigned long long *)params[i];
  return 0;
}
