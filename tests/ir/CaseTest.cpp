#include "culprit/ir/Case.h"
#include "Paths.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/Module.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/launch/Wire.h"
#include "culprit/support/Files.h"

#include <gmock/gmock.h>

using namespace culprit;

TEST(Corpus, EveryCaseLoadsAndItsLaunchIsWrittenBackExactly) {
  TempDir Dir;
  for (const auto &Entry : fs::recursive_directory_iterator(test::sourceDir() / "corpus")) {
    if (Entry.path().filename() != "kernel.ll")
      continue;
    try {
      ir::Case C = ir::loadCase(Entry.path());
      launch::writeLaunch(C.Launch, Dir / "k.json");
      EXPECT_TRUE(encode(launch::readLaunch(Dir / "k.json")) == encode(C.Launch)) << Entry.path();
    } catch (const Error &E) {
      ADD_FAILURE() << E.what();
    }
  }
}
