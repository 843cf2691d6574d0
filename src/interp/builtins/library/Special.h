// The true values of the functions that device libraries have and C's lacks.
#pragma once

namespace culprit::interp::special {

using Real = long double;

constexpr Real Pi = 3.14159265358979323846264338327950288L;
constexpr Real RootOfTwo = 1.41421356237309504880168872420969808L;

Real sinPi(Real X);
Real cosPi(Real X);
Real tanPi(Real X);
Real root(Real X, Real N);
/// `pow` for a base that is not negative, with NaN at its indeterminate forms.
Real positivePower(Real X, Real Y);
Real inverseErf(Real X);
Real inverseErfc(Real X);
/// `exp(X * X) * erfc(X)`.
Real scaledErfc(Real X);
/// The modified Bessel function of the first kind, of order 0 or 1.
Real besselI(int Order, Real X);

} // namespace culprit::interp::special
