// What a body in CUDA C is given.

//: ComplexNumber
// Its namespace has nothing else, so a call on one finds only the user's functions.
namespace own {
template <class T>
struct ComplexNumber {
  using Z = ComplexNumber;
  T real, imag;
  __device__ constexpr ComplexNumber(T real = 0, T imag = 0) : real(real), imag(imag) {}
  template <class U>
  __device__ constexpr explicit ComplexNumber(ComplexNumber<U> z) : real(z.real), imag(z.imag) {}
  __device__ ComplexNumber(Complex<T> z) : real(z.real), imag(z.imag) {}
  __device__ operator Complex<T>() const { return {real, imag}; }
  __device__ Z operator-() const { return {-real, -imag}; }
  __device__ friend Z operator+(Z a, Z b) { return {a.real + b.real, a.imag + b.imag}; }
  __device__ friend Z operator-(Z a, Z b) { return {a.real - b.real, a.imag - b.imag}; }
  __device__ friend Z operator*(Z a, Z b) { return complex_multiply<T>(a, b); }
  __device__ friend Z operator/(Z a, Z b) { return complex_divide<T>(a, b); }
  __device__ friend bool operator==(Z a, Z b) { return a.real == b.real && a.imag == b.imag; }
  __device__ friend bool operator!=(Z a, Z b) { return !(a == b); }
  __device__ Z& operator+=(Z z) { return *this = *this + z; }
  __device__ Z& operator-=(Z z) { return *this = *this - z; }
  __device__ Z& operator*=(Z z) { return *this = *this * z; }
  __device__ Z& operator/=(Z z) { return *this = *this / z; }
};
}  // namespace own
