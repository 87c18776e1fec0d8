// A stand-in for libcuda with two GPUs, whose memory is the host's. It knows one
// kernel, the tests' echo, and refuses what the real driver would.
//
// Macros set it up: VERSION, GPUS, the first GPU's CAPABILITY, and FAIL with CODE, which
// make the function of that name return that code. With IDLE it takes any kernel, and runs
// none. Its work is finished by the time that a call returns.

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<cuda.h>)
#include <cuda.h> // holds the definitions below to the real signatures
#undef cuEventElapsedTime
#else
typedef int CUresult, CUdevice, CUdevice_attribute, CUpointer_attribute;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUstream, *CUmodule, *CUfunction, *CUevent, *CUgraph, *CUgraphNode, *CUgraphExec;
typedef struct {
  CUfunction func;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  void **kernelParams, **extra;
} CUDA_KERNEL_NODE_PARAMS;
typedef struct {
  size_t srcOffsets[4], srcMemoryType, srcHost, srcDevice, srcRest[4];
  size_t dstOffsets[4], dstMemoryType, dstHost, dstDevice, dstRest[4];
  size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;
typedef struct {
  size_t dst, pitch;
  unsigned value, elementSize;
  size_t width, height;
} CUDA_MEMSET_NODE_PARAMS;
#endif

#ifndef VERSION
#define VERSION 13000
#endif
#ifndef GPUS
#define GPUS 2
#endif
#ifndef CAPABILITY
#define CAPABILITY 90
#endif
#ifndef IDLE
#define IDLE 0
#endif
#ifndef FAIL
#define FAIL ""
#define CODE 0
#endif

enum { MEMORY = 1 << 30, PARAMS = 512 };

static char contexts[2], streams[2]; // their addresses are the handles
static _Thread_local char *current;
static atomic_int live, fault, countdown;

// fake_live counts the objects that are still held.
int fake_live(void) { return live; }

// fake_fail makes the nth call from now fail, and returns what was left of the last such count.
int fake_fail(int n) { return atomic_exchange(&countdown, n); }

static int is_doomed(void) { return countdown > 0 && --countdown == 0; }

#define REQUIRE(condition, code) \
  if (!(condition)) return code
#define ENTER REQUIRE(!CODE || strcmp(__func__, FAIL) != 0, CODE); REQUIRE(!is_doomed(), 999)
// What releases an object does so even when it fails.
#define RELEASE REQUIRE(current, 201); live--; ENTER; return 0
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
    case 75: *value = device ? 8 : CAPABILITY / 10; return 0;
    case 76: *value = device ? 6 : CAPABILITY % 10; return 0;
  }
  return 1;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { ENTER; *context = (CUcontext)&contexts[device]; live++; return 0; }
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) { live--; ENTER; return 0; }
CUresult cuCtxGetCurrent(CUcontext *context) { *context = (CUcontext)current; return 0; }
CUresult cuCtxSetCurrent(CUcontext context) { ENTER; current = (char *)context; return 0; }

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == 1, 1); // non-blocking
  *stream = (CUstream)&streams[current - contexts];
  live++;
  return 0;
}

CUresult cuStreamDestroy_v2(CUstream stream) { RELEASE; }
CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) { IN_CONTEXT; *context = (CUcontext)(stream ? &contexts[(char *)stream - streams] : current); return 0; }

// A fault is reported only once, so that it is the caller who must remember it.
CUresult cuStreamSynchronize(CUstream stream) { ON(stream); return atomic_exchange(&fault, 0); }

static _Atomic CUdeviceptr last, last_size; // the only allocation that can be looked up

CUresult cuMemAlloc_v2(CUdeviceptr *addr, size_t size) {
  IN_CONTEXT;
  REQUIRE(size <= MEMORY, 2);
  last = *addr = (CUdeviceptr)malloc(size), last_size = size;
  live++;
  return 0;
}

CUresult cuMemFree_v2(CUdeviceptr addr) { free((void *)addr); RELEASE; }
CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags) { IN_CONTEXT; REQUIRE(size <= MEMORY, 2); *memory = malloc(size); live++; return 0; }
CUresult cuMemFreeHost(void *memory) { free(memory); RELEASE; }
CUresult cuMemHostRegister_v2(void *pages, size_t size, unsigned flags) { IN_CONTEXT; live++; return 0; }
CUresult cuMemHostUnregister(void *pages) { RELEASE; }
CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr addr) { IN_CONTEXT; return addr - last < last_size ? 0 : 1; }
CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr addr) { IN_CONTEXT; *base = last, *size = last_size; return 0; }
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr dst, const void *src, size_t size, CUstream stream) { ON(stream); memcpy((void *)dst, src, size); return 0; }
CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream stream) { ON(stream); memcpy((void *)dst, (void *)src, size); return 0; }
CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t size, CUstream stream) { ON(stream); memset((void *)dst, value, size); return 0; }

// A module's handle and its function's are the addresses of these.
typedef struct {
  char module, echo;
} Module;

// Takes any cubin, and PTX from a toolkit no newer than the driver.
CUresult cuModuleLoadData(CUmodule *loaded, const void *image) {
  IN_CONTEXT;
  if (strncmp(image, "\177ELF", 4) != 0) {
    const char *release = strstr(image, "release ");
    int major, minor;
    REQUIRE(release && sscanf(release, "release %d.%d", &major, &minor) == 2, 200);
    REQUIRE(major * 1000 + minor * 10 <= VERSION, 222);
  }
  *loaded = memcpy(malloc(sizeof(Module)), &(Module){'m', 'e'}, sizeof(Module));
  live++;
  return 0;
}

CUresult cuModuleUnload(CUmodule loaded) { REQUIRE(loaded && *(char *)loaded == 'm', 400); free(loaded); RELEASE; }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule loaded, const char *name) {
  IN_CONTEXT;
  REQUIRE(*(char *)loaded == 'm', 400);
  REQUIRE(IDLE || strcmp(name, "echo") == 0, 500);
  *function = (CUfunction)&((Module *)loaded)->echo;
  return 0;
}

// A step is a launch of echo, a copy or a fill.
typedef struct {
  unsigned long long blocks, threads, params[PARAMS];
  char *dst, *src;
  size_t size;
} Step;

static CUresult describe(Step *step, const CUDA_KERNEL_NODE_PARAMS *k) {
  REQUIRE(k->func && *(char *)k->func == 'e', 400);
  REQUIRE(k->gridDimX && k->gridDimY == 1 && k->gridDimZ == 1 && k->blockDimX && k->blockDimY == 1 && k->blockDimZ == 1, 1);
  REQUIRE(!k->sharedMemBytes && !k->extra, 1);
  *step = (Step){k->gridDimX, k->blockDimX};
  for (int i = 0; i < PARAMS; i++) memcpy(&step->params[i], k->kernelParams[i], i == 1 ? 4 : 8);
  return 0;
}

static void run(const Step *step) {
  unsigned long long *out = (unsigned long long *)step->params[0];
  if (step->src) {
    memcpy(step->dst, step->src, step->size);
  } else if (step->dst) {
    memset(step->dst, 0, step->size);
  } else if (out) {
    memcpy(out, step->params, sizeof step->params);
    out[0] = step->blocks << 32 | step->threads;
  } else {
    fault = 700;
  }
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned shared, CUstream stream, void **params, void **extra) {
  ON(stream);
  if (IDLE) return 0;
  Step step;
  const CUresult refusal = describe(&step, &(CUDA_KERNEL_NODE_PARAMS){function, gridX, gridY, gridZ, blockX, blockY, blockZ, shared, params, extra});
  if (!refusal) run(&step);
  return refusal;
}

static char event;

CUresult cuEventCreate(CUevent *created, unsigned flags) { IN_CONTEXT; *created = (CUevent)&event; live++; return 0; }
CUresult cuEventDestroy_v2(CUevent e) { RELEASE; }
CUresult cuEventRecord(CUevent e, CUstream stream) { ON(stream); return (char *)e == &event ? 0 : 400; }
CUresult cuStreamWaitEvent(CUstream stream, CUevent e, unsigned flags) { ON(stream); return (char *)e == &event ? 0 : 400; }
CUresult cuEventQuery(CUevent e) { IN_CONTEXT; return 0; }
CUresult cuEventSynchronize(CUevent e) { IN_CONTEXT; return atomic_exchange(&fault, 0); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) { IN_CONTEXT; *milliseconds = 0.5f; return 0; }

// A graph is a chain of a few steps, and each node is the address of its own.
typedef struct {
  int count;
  Step steps[8];
} Graph;

static CUresult add(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, Step step) {
  Graph *g = (Graph *)graph;
  REQUIRE(count == (g->count > 0) && (!count || (Step *)*after == &g->steps[g->count - 1]), 1);
  g->steps[g->count] = step;
  *node = (CUgraphNode)&g->steps[g->count++];
  return 0;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) { IN_CONTEXT; *graph = calloc(1, sizeof(Graph)); live++; return 0; }
CUresult cuGraphDestroy(CUgraph graph) { free(graph); RELEASE; }
CUresult cuGraphExecDestroy(CUgraphExec graph) { free(graph); RELEASE; }

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, const CUDA_KERNEL_NODE_PARAMS *k) {
  IN_CONTEXT;
  Step step;
  const CUresult refusal = describe(&step, k);
  return refusal ? refusal : add(node, graph, after, count, step);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, const CUDA_MEMCPY3D *c, CUcontext context) {
  IN_CONTEXT;
  REQUIRE((char *)context == current && c->srcMemoryType == 4 && c->dstMemoryType == 4 && c->Height == 1 && c->Depth == 1, 1);
  return add(node, graph, after, count, (Step){.dst = (char *)c->dstDevice, .src = (char *)c->srcDevice, .size = c->WidthInBytes});
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, const CUDA_MEMSET_NODE_PARAMS *f, CUcontext context) {
  IN_CONTEXT;
  REQUIRE((char *)context == current && !f->value && f->elementSize == 1 && f->height == 1, 1);
  return add(node, graph, after, count, (Step){.dst = (char *)f->dst, .size = f->width});
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
  IN_CONTEXT;
  *executable = memcpy(malloc(sizeof(Graph)), graph, sizeof(Graph));
  live++;
  return 0;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ON(stream);
  const Graph *g = (Graph *)executable;
  for (int i = 0; i < g->count; i++) run(&g->steps[i]);
  return 0;
}
