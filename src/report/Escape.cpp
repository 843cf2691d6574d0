#include "culprit/report/Document.h"

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>

namespace culprit::report {

/// Control characters, the marks that reorder text, and the two that XML forbids.
static bool acts(llvm::UTF32 Code) {
  return (Code < 0x20 && Code != '\n' && Code != '\t') || (Code >= 0x7f && Code < 0xa0) ||
         (Code >= 0x202a && Code <= 0x202e) || (Code >= 0x2066 && Code <= 0x2069) ||
         Code == 0xfffe || Code == 0xffff;
}

std::string printable(std::string_view Text) {
  std::string Result;
  const auto *At = reinterpret_cast<const llvm::UTF8 *>(Text.data());
  for (const llvm::UTF8 *End = At + Text.size(); At < End;) {
    const llvm::UTF8 *Next = At;
    llvm::UTF32 Code = 0;
    if (llvm::convertUTF8Sequence(&Next, End, &Code, llvm::strictConversion) !=
            llvm::conversionOK ||
        acts(Code))
      Result += fmt::format("\\{:02X}", *At++);
    else
      Result.append(std::exchange(At, Next), Next);
  }
  return Result;
}

std::string escapeMarkup(std::string_view Text) {
  std::string Result;
  for (char C : printable(Text)) {
    if (std::string_view("&<>\"'").find(C) == std::string_view::npos)
      Result += C;
    else
      Result += fmt::format("&#{};", int(C));
  }
  return Result;
}

} // namespace culprit::report
