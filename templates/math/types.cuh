// The element types. No header is included, which keeps compiles short.

//: i8
using i8 = signed char;
//: u8
using u8 = unsigned char;
//: i16
using i16 = short;
//: u16
using u16 = unsigned short;
//: i32
using i32 = int;
//: u32
using u32 = unsigned int;
//: i64
using i64 = long long;
//: u64
using u64 = unsigned long long;

//: infinity
__device__ inline float infinity() { return __uint_as_float(0x7f800000); }

//: not_a_number
__device__ inline float not_a_number() { return __uint_as_float(0x7fc00000); }

//: f16
// A float16 in memory. Arithmetic is done on its float.
struct f16 {
  u16 bits;
  f16() = default;
#ifdef __CUDA_ARCH__
  __device__ explicit f16(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
  __device__ operator float() const {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
  }
#else
  explicit f16(float x) {
    const i32 size = __float_as_uint(x) & 0x7fffffff;
    // Adding a half leaves a subnormal's bits, rounded, at the bottom of the float.
    const u32 small = __float_as_uint(fabsf(x) + 0.5f);
    const u32 normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
    const u32 large = pick(size > 0x7f800000, 0x7e00, 0x7c00);
    const u32 sign = __float_as_uint(x) >> 16 & 0x8000;
    bits = pick(size < 0x38800000, small, pick(size < 0x47800000, normal, large)) | sign;
  }
  operator float() const {
    const i32 size = bits & 0x7fff;
    const u32 small = __float_as_uint(size * 0x1p-24f);
    const u32 normal = (size << 13) + pick(size < 0x7c00, 0x38000000, 0x70000000);
    return __uint_as_float(pick(size < 0x400, small, normal) | u32(bits & 0x8000) << 16);
  }
  // Has no branch, so that the host's compiler can vectorise it.
  static u32 pick(bool first, u32 a, u32 b) { return b ^ ((a ^ b) & -u32(first)); }
#endif
};

//: bf16
// A bfloat16 in memory. Arithmetic is done on its float.
struct bf16 {
  u16 bits;
  bf16() = default;
  __device__ explicit bf16(float x) {
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
#else
    const u32 all = __float_as_uint(x);
    bits = x != x ? 0x7fff : (all + 0x7fff + (all >> 16 & 1)) >> 16;
#endif
  }
  __device__ operator float() const { return __uint_as_float(u32(bits) << 16); }
};

//: Complex
template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T real, imag;
  __device__ Complex operator-() const { return {-real, -imag}; }
  __device__ Complex operator+(Complex z) const { return {real + z.real, imag + z.imag}; }
  __device__ Complex operator-(Complex z) const { return {real - z.real, imag - z.imag}; }
};
//: c64
using c64 = Complex<float>;
//: c128
using c128 = Complex<double>;
