// What the renderers of a document share.
#pragma once

#include "culprit/report/Document.h"

#include <fmt/format.h>

#include <cctype>

namespace culprit::report {

inline std::string plainText(const Line &Text) {
  std::string Result;
  for (const Span &Piece : Text)
    Result += Piece.Text;
  return Result;
}

/// A relative path as a URL. Even a colon is encoded, so that it cannot name a scheme.
inline std::string linkTo(std::string_view Path) {
  std::string Url;
  for (unsigned char C : Path)
    if (std::isalnum(C) || C == '.' || C == '-' || C == '_' || (C == '/' && !Url.empty()))
      Url += static_cast<char>(C);
    else
      Url += fmt::format("%{:02X}", C);
  return Url;
}

/// How a line of a listing stands out: the added and removed lines of a diff.
inline Style styleOfLine(const Listing &L, std::string_view Text) {
  if (L.Language != "diff")
    return Style::Plain;
  return Text.starts_with('+') ? Style::Good : Text.starts_with('-') ? Style::Bad : Style::Plain;
}

} // namespace culprit::report
