#include "value/Span.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/IR/Type.h>

#include <cmath>

using namespace llvm;

namespace culprit::interp {

std::optional<Format> formatOf(const Type *T) {
  switch (T->getScalarType()->getTypeID()) {
  case Type::HalfTyID:
    return Format::Half;
  case Type::BFloatTyID:
    return Format::BFloat;
  case Type::FloatTyID:
    return Format::Single;
  case Type::DoubleTyID:
    return Format::Double;
  default:
    return std::nullopt;
  }
}

const fltSemantics &semanticsOf(Format F) {
  switch (F) {
  case Format::Half:
    return APFloat::IEEEhalf();
  case Format::BFloat:
    return APFloat::BFloat();
  case Format::Single:
    return APFloat::IEEEsingle();
  case Format::Double:
    break;
  }
  return APFloat::IEEEdouble();
}

double toDouble(Format F, uint64_t Bits) {
  if (F == Format::Double)
    return std::bit_cast<double>(Bits);
  if (F != Format::Half)
    return std::bit_cast<float>(static_cast<uint32_t>(Bits << (32 - widthOf(F))));
  uint64_t Size = magnitude(F, Bits);
  // Moved into a double's fields, a half is too small by the difference between the biases.
  double Number = Size >= infinityBits(F) ? (isNaN(F, Bits) ? NAN : INFINITY)
                  : isDenormal(F, Bits)   ? static_cast<double>(Size) * 0x1p-24
                                          : std::bit_cast<double>(Size << 42) * 0x1p1008;
  return Bits & signBit(F) ? -Number : Number;
}

uint64_t fromDouble(Format F, double Number, RoundingMode Mode) {
  if (F == Format::Double)
    return std::bit_cast<uint64_t>(Number);
  if (F == Format::Single && Mode == RoundingMode::NearestTiesToEven)
    return std::bit_cast<uint32_t>(static_cast<float>(Number));
  if (Mode == RoundingMode::NearestTiesToEven && Number != 0) {
    // Between normal numbers, rounding is an addition and a shift, and a carry lands in the
    // exponent.
    unsigned Dropped = 52 - fractionBits(F);
    uint64_t Bits = std::bit_cast<uint64_t>(std::abs(Number));
    uint64_t Bias = F == Format::Half ? 15 : 127;
    uint64_t Rounded = ((Bits + lowBits(Dropped - 1) + (Bits >> Dropped & 1)) >> Dropped) -
                       ((1023 - Bias) << fractionBits(F));
    if (Rounded > lowBits(fractionBits(F)) + 1 && Rounded < infinityBits(F))
      return Rounded | (Number < 0 ? signBit(F) : 0);
  }
  APFloat Converted(Number);
  bool Inexact = false;
  Converted.convert(semanticsOf(F), Mode, &Inexact);
  return Converted.bitcastToAPInt().getZExtValue();
}

int leastBit(double Number) {
  if (!std::isfinite(Number))
    return INT_MIN;
  int Exponent = 0;
  auto Digits = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(Number), &Exponent), 53));
  return Digits ? Exponent - 53 + std::countr_zero(Digits) : INT_MAX;
}

double ulpAt(Format F, double Number) {
  int Least = APFloat::semanticsMinExponent(semanticsOf(F));
  int Exponent = Number == 0 ? Least : std::max(std::ilogb(Number), Least);
  return std::ldexp(1.0, Exponent - static_cast<int>(fractionBits(F)));
}

} // namespace culprit::interp
