#pragma once

#include "culprit/report/Document.h"

#include <fmt/format.h>

namespace culprit::report {

/// A drawing whose looks come from the classes in report.css.
class Svg {
public:
  static constexpr double LetterWidth = 7.3, LineHeight = 16;

  void rect(double X, double Y, double Width, double Height, std::string_view Class,
            std::string_view Tip = {}) {
    Body += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="2" class="{}">{}</rect>)",
        X, Y, Width, Height, Class, Tip.empty() ? "" : "<title>" + escapeMarkup(Tip) + "</title>");
  }
  void text(double X, double Y, std::string_view Text, std::string_view Class = {},
            std::string_view Anchor = "start") {
    Body += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}" text-anchor="{}">{}</text>)", X,
                        Y, Class, Anchor, escapeMarkup(Text));
  }
  void path(std::string_view Steps, std::string_view Class) {
    Body += fmt::format(R"(<path d="{}" class="{}"/>)", Steps, Class);
  }

  Figure finish(double Width, double Height, const std::string &Caption) const {
    return {
        Caption,
        fmt::format(R"(<svg width="{:.0f}" height="{:.0f}" role="img" aria-label="{}">{}</svg>)",
                    Width, Height, escapeMarkup(Caption), Body)};
  }

private:
  std::string Body;
};

} // namespace culprit::report
