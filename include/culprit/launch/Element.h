#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace culprit::launch {

enum class ElementType : uint8_t { I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64 };

std::string_view toString(ElementType Type);
std::optional<ElementType> parseElementType(std::string_view Name);
unsigned sizeOf(ElementType Type);
bool isFloat(ElementType Type);
bool isSigned(ElementType Type);

/// The bits of one element, zero-extended.
uint64_t loadElement(std::string_view Data, ElementType Type, uint64_t Index);
void storeElement(std::string &Data, ElementType Type, uint64_t Index, uint64_t Bits);

double toDouble(ElementType Type, uint64_t Bits);
/// The nearest value of a float type, ties to even.
uint64_t fromDouble(ElementType Type, double Value);
/// The shortest text that reads back as these bits: "-3", "0.1", "inf", "nan".
std::string formatElement(ElementType Type, uint64_t Bits);

} // namespace culprit::launch
