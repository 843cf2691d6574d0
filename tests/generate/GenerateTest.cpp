#include "culprit/generate/Generate.h"
#include "culprit/ir/Bind.h"
#include "culprit/support/Diagnostic.h"

#include <gmock/gmock.h>

using namespace culprit;

namespace {

class EveryTarget : public testing::TestWithParam<target::Target> {};

TEST_P(EveryTarget, LaunchFitsTheKernel) {
  for (uint64_t Seed = 0; Seed < 50; ++Seed) {
    ir::Case C = generate::generate(Seed, {.Target = GetParam().Id});
    ir::OwnedModule M = ir::parse(C.Ir);
    EXPECT_EQ(ir::verify(*M), std::nullopt) << C.Name;
    EXPECT_NO_THROW(ir::bind(*M, C.Launch)) << C.Name;
  }
}

INSTANTIATE_TEST_SUITE_P(Generate, EveryTarget,
                         testing::ValuesIn(target::allTargets().begin(),
                                           target::allTargets().end()),
                         [](const auto &Info) { return std::string(Info.param.Name); });

} // namespace
