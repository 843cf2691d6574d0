#include "culprit/ir/Places.h"
#include "culprit/ir/Module.h"
#include "culprit/support/Text.h"

#include <gmock/gmock.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace culprit::ir {
namespace {

const std::string Described = R"(define void @f(i8 %x) !dbg !3 {
  %y = add i8 %x, 1, !dbg !4
  switch i8 %y, label %end [
    i8 1, label %end
  ], !dbg !5
end:
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 4, column: 7, scope: !3)
!5 = !DILocation(line: 5, scope: !3)
)";
const std::string Undescribed = R"(define void @f(i8 %x) {
  %y = add i8 %x, 1
  switch i8 %y, label %end [
    i8 1, label %end
  ]
end:
  ret void
}
)";

std::vector<std::string> placesIn(const std::string &Ir) {
  OwnedModule M = parse(Ir);
  std::vector<std::string> Places;
  for (const llvm::Instruction &I : instructions(M->getFunction("f")))
    Places.push_back(sourceLine(I));
  return Places;
}

TEST(Places, AreOnlyCommentsAndSurvivePrinting) {
  std::string Ir = withPlaces(Undescribed, Described, [](auto &File) { return "my " + File; });
  EXPECT_EQ(replaceAll(replaceAll(Ir, " ; source: my k.c:4:7", ""), " ; source: my k.c:5", ""),
            Undescribed);
  for (const std::string &Text : {Ir, print(*parse(Ir))})
    EXPECT_THAT(placesIn(Text), testing::ElementsAre("my k.c:4:7", "my k.c:5", ""));
}

TEST(Places, AreLeftOutWhereTheyCouldMislead) {
  EXPECT_EQ(withPlaces(Undescribed, replaceAll(Described, "add", "mul"), std::identity()),
            Undescribed);
  EXPECT_EQ(withPlaces(Undescribed, Described, [](auto &) { return "a\nunreachable"; }),
            Undescribed);
}

} // namespace
} // namespace culprit::ir
