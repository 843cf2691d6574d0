#include "culprit/launch/Npy.h"
#include "Fuzz.h"

void culprit::test::fuzz(std::string_view Input) {
  launch::Array A = launch::parseNpy(Bytes(std::string(Input)), "a.npy");
  if (A.Type)
    mustHold("what is written reads back the same", [&] {
      return launch::parseNpy(Bytes(formatNpy(*A.Type, A.Data.view())), "b.npy").Data == A.Data;
    });
}
