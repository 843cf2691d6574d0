// What several runs with different choices agree on.
//
// An element that differs between two runs is free. A few runs cannot try every schedule or
// address, so where those matter, an instruction that stored such an element frees all that it
// stored; and a buffer in which the choice of elements differed may have been written anywhere.
#pragma once

#include "result/Run.h"

namespace culprit::interp {

class Samples {
public:
  explicit Samples(std::vector<Contents> First) : Agreed(std::move(First)) {}

  void add(const std::vector<Contents> &Other);
  bool differ() const { return Differ; }
  std::vector<Contents> finish(bool FreeWholeStores) &&;

private:
  void merge(Contents &Into, const Contents &Other, uint64_t Index);

  std::vector<Contents> Agreed;
  llvm::DenseSet<const void *> UnstableStores;
  llvm::DenseSet<const Contents *> UnstableBuffers;
  bool Differ = false;
};

/// Makes each element that both runs wrote allow the other run's number too, and those between.
void widenToHold(std::vector<Contents> &Buffers, const std::vector<Contents> &Other);

} // namespace culprit::interp
