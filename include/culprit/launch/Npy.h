// NumPy's .npy files.
#pragma once

#include "culprit/launch/Element.h"
#include "culprit/support/Bytes.h"

namespace culprit::launch {

/// An array's elements, little-endian and in C order however the file held them.
struct Array {
  /// Nothing for NumPy's `void`, which is how it saves bfloat16. Booleans are `u8`, and a complex
  /// number is two floats.
  std::optional<ElementType> Type;
  Bytes Data;
};

/// Shares the bytes of `File` where it can. Throws an input error that starts with `Name`.
Array parseNpy(const Bytes &File, const std::string &Name);
/// A one-dimensional array. NumPy has no `bf16`, so that is written as `u16`.
std::string formatNpy(ElementType Type, std::string_view Data);

} // namespace culprit::launch
