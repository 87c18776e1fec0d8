// Times a bare cuLaunchKernel from C: the least that a small call can cost.
//
//   nvcc -O2 -arch=native bare_launch.cu -lcuda -o bare_launch && ./bare_launch
#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void mul(unsigned n, const float4* a, const float4* b, float4* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (4 * i < n) out[i] = {a[i].x * b[i].x, a[i].y * b[i].y, a[i].z * b[i].z, a[i].w * b[i].w};
}

static void check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "CUDA error %d\n", status);
  std::exit(1);
}

int main() {
  unsigned n = 1024;
  float* arrays[3];
  for (float*& array : arrays) check(cudaMalloc(&array, n * sizeof(float)));
  void* params[] = {&n, &arrays[0], &arrays[1], &arrays[2]};
  CUfunction function;
  CUstream stream;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(mul)));
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));

  const int calls = 100000;
  double us[5];
  for (double& batch : us) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i++) check(cuLaunchKernel(function, 1, 1, 1, 256, 1, 1, 0, stream, params, nullptr));
    check(cuStreamSynchronize(stream));
    batch = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
  }
  std::sort(us, us + 5);
  std::printf("cuLaunchKernel from C: %.2f us a call (batches from %.2f to %.2f)\n", us[2], us[0], us[4]);
}
