#include "MentionedLaunches.h"

#include "culprit/support/Text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

using llvm::StringRef;

namespace culprit::intake {
namespace {

/// Of a number, a `dim3` or a name that the text gives one of those. `Depth` ends a circle of
/// names.
std::optional<launch::Dim3> shapeOf(StringRef Expression, StringRef Text, unsigned Depth = 4) {
  Expression = Expression.trim();
  Expression.consume_front("dim3");
  Expression = Expression.trim("(){} \t");
  if (uint32_t Number = 0; llvm::to_integer(Expression.rtrim("uU"), Number) && Number)
    return launch::Dim3{Number, 1, 1};
  if (!Depth)
    return std::nullopt;
  if (Expression.contains(',')) {
    launch::Dim3 Shape{1, 1, 1};
    std::vector<std::string> Parts = split(Expression.str(), ',');
    for (auto [Size, Part] : llvm::zip(Shape, Parts)) {
      std::optional<launch::Dim3> Single = shapeOf(Part, Text, Depth - 1);
      if (!Single)
        return std::nullopt;
      Size = (*Single)[0];
    }
    return Shape;
  }
  if (!mentions(Expression, "^[a-z_][a-z0-9_]*$"))
    return std::nullopt;
  for (const char *Definition :
       {"# *define +([a-z0-9_]+)[ \t]+([^/]+)", "dim3 +([a-z0-9_]+) *([({][^(){};]*[)}])",
        "([a-z0-9_]+) *= *([^=;,(){]+|dim3[^;]*|[{][^;]*)[;,]"})
    for (const auto &Found : findAll(Text, Definition))
      if (Found[1] == Expression)
        return shapeOf(Found[2], Text, Depth - 1);
  return std::nullopt;
}

} // namespace

std::vector<std::pair<std::string, launch::Dim3>> mentionedBlocks(const ReportText &Text) {
  constexpr const char *Kernel = "([a-z_][a-z0-9_]*)(<[^<>]*>)?",
                       *Argument = "(([^,()<>]|[(][^()]*[)])*)";
  std::vector<std::pair<std::string, launch::Dim3>> Blocks;
  for (const std::string &Launch :
       {fmt::format("{0} *<<<{1},{1}[,>]", Kernel, Argument),
        fmt::format("hipLaunchKernelGGL *[(][ (]*{0}[ )]*,{1},{1},", Kernel, Argument)})
    for (const auto &Found : findAll(Text.opening(), Launch))
      if (std::optional<launch::Dim3> Shape = shapeOf(Found[5], Text.opening()))
        Blocks.emplace_back(Found[1], *Shape);
  return Blocks;
}

} // namespace culprit::intake
