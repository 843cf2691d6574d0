// Our own repairs, without LLVM's parser: that crashes on some texts, and so runs in a child.
#include "pasted/Pasted.h"
#include "Fuzz.h"
#include "culprit/support/Text.h"

#include <algorithm>

void culprit::test::fuzz(std::string_view Input) {
  using namespace ir::pasted;
  ir::Draft D{"<ir>", decodeText(Input)};
  for (const Piece &P : extractModules(D)) {
    D.Ir = P.Text;
    respellNewerSyntax(D);
    dropDanglingMetadata(D);
    lowerRemovedConstants(D);
    dropDebugInfo(D);
    mustHold("repairs keep the lines in place",
             [&] { return std::ranges::count(D.Ir, '\n') == std::ranges::count(P.Text, '\n'); });
    declareCallees(D);
  }
}
