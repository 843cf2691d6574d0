#include "culprit/launch/Element.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>

namespace culprit::launch {
namespace {

struct Traits {
  std::string_view Name;
  unsigned Size;
  bool Signed;
  int FractionBits; ///< Zero for an integer.

  int exponentBits() const { return int(Size) * 8 - 1 - FractionBits; }
  int bias() const { return (1 << (exponentBits() - 1)) - 1; }
  uint64_t signBit() const { return uint64_t(1) << (Size * 8 - 1); }
  uint64_t infinity() const { return signBit() - (uint64_t(1) << FractionBits); }
};

constexpr std::array<Traits, 12> AllTraits{{
    {"i8", 1, true, 0},
    {"i16", 2, true, 0},
    {"i32", 4, true, 0},
    {"i64", 8, true, 0},
    {"u8", 1, false, 0},
    {"u16", 2, false, 0},
    {"u32", 4, false, 0},
    {"u64", 8, false, 0},
    {"f16", 2, false, 10},
    {"bf16", 2, false, 7},
    {"f32", 4, false, 23},
    {"f64", 8, false, 52},
}};

const Traits &traitsOf(ElementType Type) { return AllTraits.at(size_t(Type)); }

int64_t signExtend(const Traits &T, uint64_t Bits) {
  unsigned Unused = 64 - T.Size * 8;
  return int64_t(Bits << Unused) >> Unused;
}

double widen(const Traits &T, uint64_t Bits) {
  uint64_t Magnitude = Bits & (T.signBit() - 1);
  uint64_t One = uint64_t(1) << T.FractionBits;
  int Exponent = int(Magnitude / One);
  double Value = 0;
  if (Magnitude >= T.infinity())
    Value = Magnitude == T.infinity() ? INFINITY : NAN;
  else
    Value = std::ldexp(double(Magnitude % One + (Exponent ? One : 0)),
                       std::max(Exponent, 1) - T.bias() - T.FractionBits);
  return Bits & T.signBit() ? -Value : Value;
}

uint64_t narrow(const Traits &T, double Value) {
  uint64_t Sign = std::signbit(Value) ? T.signBit() : 0;
  if (std::isnan(Value))
    return Sign | T.infinity() | uint64_t(1) << (T.FractionBits - 1);
  if (std::isinf(Value))
    return Sign | T.infinity();
  int Exponent = std::max(std::ilogb(Value), 1 - T.bias());
  auto Significand =
      uint64_t(std::nearbyint(std::ldexp(std::fabs(Value), T.FractionBits - Exponent)));
  // The significand's leading one, or a carry out of it, adds itself to the exponent field.
  uint64_t Magnitude = (uint64_t(Exponent + T.bias() - 1) << T.FractionBits) + Significand;
  return Sign | std::min(Magnitude, T.infinity());
}

} // namespace

std::string_view toString(ElementType Type) { return traitsOf(Type).Name; }

std::optional<ElementType> parseElementType(std::string_view Name) {
  for (size_t I = 0; I < AllTraits.size(); ++I)
    if (AllTraits[I].Name == Name)
      return ElementType(I);
  return std::nullopt;
}

unsigned sizeOf(ElementType Type) { return traitsOf(Type).Size; }
bool isFloat(ElementType Type) { return traitsOf(Type).FractionBits != 0; }
bool isSigned(ElementType Type) { return traitsOf(Type).Signed; }

uint64_t loadElement(std::string_view Data, ElementType Type, uint64_t Index) {
  unsigned Size = sizeOf(Type);
  assert((Index + 1) * Size <= Data.size() && "no such element");
  uint64_t Bits = 0;
  std::memcpy(&Bits, Data.data() + Index * Size, Size);
  return Bits;
}

void storeElement(std::string &Data, ElementType Type, uint64_t Index, uint64_t Bits) {
  unsigned Size = sizeOf(Type);
  assert((Index + 1) * Size <= Data.size() && "no such element");
  std::memcpy(Data.data() + Index * Size, &Bits, Size);
}

double toDouble(ElementType Type, uint64_t Bits) {
  if (Type == ElementType::F64)
    return std::bit_cast<double>(Bits);
  if (Type == ElementType::F32)
    return std::bit_cast<float>(uint32_t(Bits));
  const Traits &T = traitsOf(Type);
  if (T.FractionBits)
    return widen(T, Bits);
  return T.Signed ? double(signExtend(T, Bits)) : double(Bits);
}

uint64_t fromDouble(ElementType Type, double Value) {
  assert(isFloat(Type) && "not a float type");
  if (Type == ElementType::F64)
    return std::bit_cast<uint64_t>(Value);
  if (Type == ElementType::F32)
    return std::bit_cast<uint32_t>(float(Value));
  return narrow(traitsOf(Type), Value);
}

std::string formatElement(ElementType Type, uint64_t Bits) {
  if (!isFloat(Type))
    return isSigned(Type) ? std::to_string(signExtend(traitsOf(Type), Bits)) : std::to_string(Bits);
  double Value = toDouble(Type, Bits);
  if (std::isnan(Value))
    return "nan";
  // Readers round text to a double first, so that is the path on which the digits must suffice.
  if (Type != ElementType::F64)
    for (int Digits = 0; Digits < 9; ++Digits) {
      double Short = std::strtod(fmt::format("{:.{}e}", Value, Digits).c_str(), nullptr);
      if (fromDouble(Type, Short) == Bits)
        return fmt::format("{}", Short);
    }
  return fmt::format("{}", Value);
}

} // namespace culprit::launch
