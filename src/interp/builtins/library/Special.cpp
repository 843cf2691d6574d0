#include "builtins/library/Special.h"

#include <cmath>
#include <limits>

namespace culprit::interp::special {

namespace {

constexpr Real NaN = std::numeric_limits<Real>::quiet_NaN();
constexpr Real Infinity = std::numeric_limits<Real>::infinity();
constexpr Real Epsilon = std::numeric_limits<Real>::epsilon();
/// Newton's method doubles the digits at each step once it is near.
constexpr int NewtonSteps = 12;

} // namespace

Real sinPi(Real X) {
  Real Turn = std::remainder(X, 2.0L);
  Turn = std::abs(Turn) > 0.5L ? std::copysign(1.0L, Turn) - Turn : Turn;
  return Turn == 0 ? std::copysign(0.0L, X) : std::sin(Pi * Turn);
}

Real cosPi(Real X) { return std::sin(Pi * (0.5L - std::abs(std::remainder(X, 2.0L)))); }

Real tanPi(Real X) { return sinPi(X) / cosPi(X); }

Real root(Real X, Real N) {
  bool Odd = std::fmod(N, 2.0L) != 0;
  if (N == 0 || (X < 0 && !Odd))
    return NaN;
  Real Size = std::pow(std::abs(X), 1 / N);
  return Odd ? std::copysign(Size, X) : Size;
}

Real positivePower(Real X, Real Y) {
  if (!(X >= 0) || std::isnan(Y) || (Y == 0 && (X == 0 || std::isinf(X))) ||
      (X == 1 && std::isinf(Y)))
    return NaN;
  return std::pow(std::abs(X), Y);
}

Real inverseErf(Real X) {
  if (!(std::abs(X) <= 0.5L))
    return std::copysign(inverseErfc(1 - std::abs(X)), X);
  Real Y = X;
  for (int Step = 0; Step < NewtonSteps && X != 0; ++Step)
    Y -= (std::erf(Y) - X) * std::exp(Y * Y) * std::sqrt(Pi) / 2;
  return Y;
}

Real inverseErfc(Real X) {
  if (!(X > 0 && X < 2))
    return X == 0 ? Infinity : X == 2 ? -Infinity : NaN;
  if (X > 1.5L)
    return -inverseErfc(2 - X);
  if (X >= 0.5L)
    return inverseErf(1 - X);
  // The logarithm is nearly a parabola, which suits Newton's method far out in the tail.
  Real Y = std::sqrt(-std::log(X));
  for (int Step = 0; Step < NewtonSteps; ++Step)
    Y += std::log(std::erfc(Y) / X) * scaledErfc(Y) * std::sqrt(Pi) / 2;
  return Y;
}

Real scaledErfc(Real X) {
  constexpr Real Overflows = -30;
  if (X < Overflows)
    return Infinity;
  if (!(X > 10)) {
    Real Square = X * X;
    return std::exp(Square) * (1 + std::fma(X, X, -Square)) * std::erfc(X);
  }
  Real Sum = 1, Term = 1;
  for (int K = 1; std::abs(Term) > Epsilon; ++K)
    Sum += Term *= (1 - 2 * K) / (2 * X * X);
  return Sum / (X * std::sqrt(Pi));
}

Real besselI(int Order, Real X) {
  constexpr Real Overflows = 1000;
  if (!(std::abs(X) < Overflows))
    return (Order ? X : std::abs(X)) * Infinity;
  Real Term = Order ? X / 2 : 1, Sum = Term;
  for (int K = 1; std::abs(Term) > Epsilon * std::abs(Sum); ++K)
    Sum += Term *= X * X / (4 * K * (K + Order));
  return Sum;
}

} // namespace culprit::interp::special
