// The format: a magic string, a version, the length of a header that is a Python dictionary, the
// header, and the elements.
#include "culprit/launch/Npy.h"

#include "culprit/support/Diagnostic.h"
#include "culprit/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace culprit::launch {
namespace {

constexpr std::string_view Magic = "\x93NUMPY";

struct ItemType {
  std::optional<ElementType> Element;
  uint64_t Size = 0;
  uint64_t SwappedBytes = 1; ///< The bytes of each run of this length are in reverse.
};

class NpyReader {
public:
  NpyReader(const Bytes &File, const std::string &Name) : File(File), Name(Name) {}

  Array read() {
    Bytes Data = File.slice(readHeader());
    ItemType Item = itemType();
    std::vector<uint64_t> Shape = shape();
    uint64_t Size = Item.Size;
    for (uint64_t Extent : Shape)
      if (__builtin_mul_overflow(Size, Extent, &Size))
        fail("its shape is too large");
    if (Size != Data.size())
      fail(fmt::format("its header promises {}, but it holds {}", plural(Size, "byte"),
                       plural(Data.size(), "byte")));

    std::erase(Shape, 1);
    if (valueOf("fortran_order").starts_with("True") && Shape.size() > 1 && Size)
      Data = toCOrder(Data, Shape, Item.Size);
    if (Item.SwappedBytes > 1)
      Data = swapped(Data, Item.SwappedBytes);
    return {Item.Element, Data};
  }

private:
  [[noreturn]] void fail(const std::string &Cause) const {
    throw inputError("bad-npy", Name + ": " + Cause);
  }

  /// Returns the offset of the elements.
  size_t readHeader() {
    std::string_view Text = File.view();
    if (Text.starts_with("PK"))
      fail("this is an .npz archive; save each array with numpy.save");
    if (!Text.starts_with(Magic) || Text.size() < 12)
      fail("not a NumPy .npy file");
    int Version = uint8_t(Text[Magic.size()]);
    if (Version < 1 || Version > 3)
      fail(fmt::format("unknown .npy version {}", Version));
    ElementType Length = Version == 1 ? ElementType::U16 : ElementType::U32;
    size_t Start = 8 + sizeOf(Length);
    size_t Size = loadElement(Text.substr(8), Length, 0);
    if (Size > Text.size() - Start)
      fail("the file ends inside its header");
    Header = Text.substr(Start, Size);
    return Start + Size;
  }

  /// The header from the start of the key's value on.
  std::string_view valueOf(std::string_view Key) const {
    for (char Quote : {'\'', '"'})
      if (size_t At = Header.find(fmt::format("{0}{1}{0}", Quote, Key)); At != Header.npos)
        if (size_t Colon = Header.find(':', At); Colon != Header.npos)
          return trim(Header.substr(Colon + 1));
    fail(fmt::format("its header has no '{}'", Key));
  }

  uint64_t number(std::string_view Digits, std::string_view What) const {
    uint64_t Value = 0;
    auto [End, Status] = std::from_chars(Digits.data(), Digits.data() + Digits.size(), Value);
    if (Status != std::errc() || End != Digits.data() + Digits.size())
      fail(fmt::format("{} is not one that a buffer can have", What));
    return Value;
  }

  ItemType itemType() const {
    std::string_view Text = valueOf("descr");
    if (!Text.starts_with('\'') && !Text.starts_with('"'))
      fail("it holds records; save array.view(numpy.uint8) instead");
    Text = Text.substr(1, std::min<size_t>(Text.find(Text[0], 1) - 1, 16));
    std::string What = fmt::format("its type '{}'", Text);
    bool BigEndian = Text.starts_with('>');
    Text.remove_prefix(std::min(Text.find_first_not_of("<>|="), Text.size()));
    char Kind = Text.empty() ? '?' : Text[0];
    uint64_t Size = number(Text.substr(!Text.empty()), What);
    if (Kind == 'V' && Size)
      return {std::nullopt, Size};

    uint64_t Part = Kind == 'c' ? Size / 2 : Size;
    char Prefix = Kind == 'c' ? 'f' : Kind == 'b' ? 'u' : Kind;
    auto Element = parseElementType(fmt::format("{}{}", Prefix, std::min<uint64_t>(Part, 16) * 8));
    if (!Element || Size % Part)
      fail(What + " is not one that a buffer can have");
    return {Element, Size, BigEndian ? Part : 1};
  }

  std::vector<uint64_t> shape() const {
    std::string_view Text = valueOf("shape");
    size_t End = Text.find(')');
    if (!Text.starts_with('(') || End == Text.npos)
      fail("its shape is not a tuple");
    std::vector<uint64_t> Shape;
    for (const std::string &Piece : split(Text.substr(1, End - 1), ',')) {
      std::string_view Digits = trim(Piece);
      Digits.remove_suffix(Digits.ends_with('L')); // As Python 2 wrote long integers.
      if (!Digits.empty())
        Shape.push_back(number(Digits, "its shape"));
    }
    return Shape;
  }

  static Bytes toCOrder(const Bytes &Data, const std::vector<uint64_t> &Shape, uint64_t ItemSize) {
    std::vector<uint64_t> Stride(Shape.size(), ItemSize), Index(Shape.size());
    for (size_t D = 1; D < Shape.size(); ++D)
      Stride[D] = Stride[D - 1] * Shape[D - 1];
    std::string Result(Data.size(), 0);
    for (uint64_t To = 0, From = 0; To < Result.size(); To += ItemSize) {
      std::memcpy(&Result[To], Data.data() + From, ItemSize);
      for (size_t D = Shape.size(); D--;) {
        From += Stride[D];
        if (++Index[D] < Shape[D])
          break;
        From -= Stride[D] * Shape[D];
        Index[D] = 0;
      }
    }
    return Bytes(std::move(Result));
  }

  static Bytes swapped(const Bytes &Data, uint64_t Width) {
    std::string Result(Data.view());
    for (char *At = Result.data(); At != Result.data() + Result.size(); At += Width)
      std::reverse(At, At + Width);
    return Bytes(std::move(Result));
  }

  const Bytes &File;
  const std::string &Name;
  std::string_view Header;
};

} // namespace

Array parseNpy(const Bytes &File, const std::string &Name) { return NpyReader(File, Name).read(); }

std::string formatNpy(ElementType Type, std::string_view Data) {
  char Kind = Type == ElementType::BF16 ? 'u' : toString(Type)[0];
  std::string Header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  sizeOf(Type) == 1 ? '|' : '<', Kind, sizeOf(Type), Data.size() / sizeOf(Type));
  // Padded so that the elements start at byte 128.
  constexpr char HeaderSize = 118;
  std::string File =
      fmt::format("{}\1{}{}{}{:<{}}\n", Magic, '\0', HeaderSize, '\0', Header, HeaderSize - 1);
  return File += Data;
}

} // namespace culprit::launch
