// What a body in CUDA C is given: complex numbers as CuPy, PyCUDA and Thrust have them. A source
// gets OwnExp if the user's text has the word exp, and so on.

//: ComplexNumber
// It has a namespace, so that a call on one finds no function of the generated code.
namespace own {
// The functions take this base, so that one of the user's with the same name is always the better match.
template <class T>
struct ComplexParts {
  using value_type = T;
  T real, imag;
};

template <class To, class T>
__device__ Complex<To> plain(ComplexParts<T> z) { return {To(z.real), To(z.imag)}; }

template <class T>
struct ComplexNumber : ComplexParts<T> {
  using Z = ComplexNumber;
  using ComplexParts<T>::real;
  using ComplexParts<T>::imag;
  __device__ constexpr ComplexNumber(T real = 0, T imag = 0) : ComplexParts<T>{real, imag} {}
  template <class U>
  __device__ constexpr ComplexNumber(ComplexNumber<U> z) : ComplexNumber(z.real, z.imag) {}
  template <class U>
  __device__ ComplexNumber(Complex<U> z) : ComplexNumber(z.real, z.imag) {}
  __device__ operator Complex<T>() const { return {real, imag}; }
  // No member can be both a field and a function, so macros bring real() and imag() here.
  __device__ constexpr T gpuelem_real() const { return real; }
  __device__ constexpr T gpuelem_imag() const { return imag; }
  __device__ void gpuelem_real(T x) { real = x; }
  __device__ void gpuelem_imag(T x) { imag = x; }
  __device__ Z operator+() const { return *this; }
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

template <class T>
using complex = ComplexNumber<T>;

// The two precisions meet in the wider. Each of these is a better match than either's own operator.
#define GPUELEM_MIXED(op, A, B) \
  template <class Z = complex<double>> __device__ auto operator op(complex<A> a, complex<B> b) { return Z(a) op Z(b); }
#define GPUELEM_EITHER_WAY(op) GPUELEM_MIXED(op, float, double) GPUELEM_MIXED(op, double, float)
GPUELEM_EITHER_WAY(+) GPUELEM_EITHER_WAY(-) GPUELEM_EITHER_WAY(*) GPUELEM_EITHER_WAY(/)
GPUELEM_EITHER_WAY(==) GPUELEM_EITHER_WAY(!=)
}  // namespace own

//: OwnReal
namespace own {
template <class T> __device__ T real(ComplexParts<T> z) { return z.real; }
template <class T> __device__ T gpuelem_real(ComplexParts<T> z) { return z.real; }
}

//: OwnImag
namespace own {
template <class T> __device__ T imag(ComplexParts<T> z) { return z.imag; }
template <class T> __device__ T gpuelem_imag(ComplexParts<T> z) { return z.imag; }
}

//: OwnAbs
namespace own {
template <class T> __device__ T abs(ComplexParts<T> z) { return complex_abs(plain<T>(z)); }
}

//: OwnArg
namespace own {
template <class T> __device__ T arg(ComplexParts<T> z) { return complex_angle(plain<T>(z), false); }
}

//: OwnNorm
namespace own {
template <class T> __device__ T norm(ComplexParts<T> z) { return z.real * z.real + z.imag * z.imag; }
}

//: OwnConj
namespace own {
template <class T> __device__ complex<T> conj(ComplexParts<T> z) { return {z.real, -z.imag}; }
}

//: OwnProj
namespace own {
template <class T>
__device__ complex<T> proj(ComplexParts<T> z) {
  return has_infinity(plain<T>(z)) ? Complex<T>{infinity(), copysign(T(0), z.imag)} : plain<T>(z);
}
}

//: OwnSqrt
namespace own {
template <class T> __device__ complex<T> sqrt(ComplexParts<T> z) { return complex_sqrt(plain<T>(z)); }
}

//: OwnExp
namespace own {
template <class T> __device__ complex<T> exp(ComplexParts<T> z) { return complex_exp(plain<T>(z)); }
}

//: OwnLog
namespace own {
template <class T> __device__ complex<T> log(ComplexParts<T> z) { return complex_log(plain<T>(z)); }
}

//: OwnLog10
namespace own {
template <class T> __device__ complex<T> log10(ComplexParts<T> z) { return complex_log10(plain<double>(z)); }
}

//: OwnSin
namespace own {
template <class T> __device__ complex<T> sin(ComplexParts<T> z) { return complex_sin(plain<double>(z)); }
}

//: OwnCos
namespace own {
template <class T> __device__ complex<T> cos(ComplexParts<T> z) { return complex_cos(plain<double>(z)); }
}

//: OwnTan
namespace own {
template <class T> __device__ complex<T> tan(ComplexParts<T> z) { return complex_tan(plain<double>(z)); }
}

//: OwnAsin
namespace own {
template <class T> __device__ complex<T> asin(ComplexParts<T> z) { return complex_asin(plain<double>(z)); }
}

//: OwnAcos
namespace own {
template <class T> __device__ complex<T> acos(ComplexParts<T> z) { return complex_acos(plain<double>(z)); }
}

//: OwnAtan
namespace own {
template <class T> __device__ complex<T> atan(ComplexParts<T> z) { return complex_atan(plain<double>(z)); }
}

//: OwnSinh
namespace own {
template <class T> __device__ complex<T> sinh(ComplexParts<T> z) { return complex_sinh(plain<double>(z)); }
}

//: OwnCosh
namespace own {
template <class T> __device__ complex<T> cosh(ComplexParts<T> z) { return complex_cosh(plain<double>(z)); }
}

//: OwnTanh
namespace own {
template <class T> __device__ complex<T> tanh(ComplexParts<T> z) { return complex_tanh(plain<double>(z)); }
}

//: OwnAsinh
namespace own {
template <class T> __device__ complex<T> asinh(ComplexParts<T> z) { return complex_asinh(plain<double>(z)); }
}

//: OwnAcosh
namespace own {
template <class T> __device__ complex<T> acosh(ComplexParts<T> z) { return complex_acosh(plain<double>(z)); }
}

//: OwnAtanh
namespace own {
template <class T> __device__ complex<T> atanh(ComplexParts<T> z) { return complex_atanh(plain<double>(z)); }
}

//: OwnIsnan
// The brackets keep off the macros of the host's C library.
namespace own {
template <class T> __device__ bool (isnan)(ComplexParts<T> z) { return has_nan(plain<T>(z)); }
}

//: OwnIsinf
namespace own {
template <class T> __device__ bool (isinf)(ComplexParts<T> z) { return has_infinity(plain<T>(z)); }
}

//: OwnIsfinite
namespace own {
template <class T> __device__ bool (isfinite)(ComplexParts<T> z) { return all_finite(plain<T>(z)); }
}

//: OwnPow
namespace own {
template <class T, class U, class V = decltype(T() * U())>
__device__ complex<V> pow(ComplexParts<T> a, ComplexParts<U> b) { return complex_power(plain<V>(a), plain<V>(b)); }
template <class T>
__device__ complex<T> pow(ComplexParts<T> a, typename ComplexParts<T>::value_type b) {
  return complex_power(plain<T>(a), Complex<T>{b, 0});
}
template <class T>
__device__ complex<T> pow(typename ComplexParts<T>::value_type a, ComplexParts<T> b) {
  return complex_power(Complex<T>{a, 0}, plain<T>(b));
}
}

//: OwnPolar
namespace own {
template <class T, class U = T, class V = decltype(T() * U() * 1.0f)>
__device__ complex<V> polar(T size, U angle = 0) { return times_real(unit_at(V(angle)), V(size)); }
}
