#pragma once

#include "culprit/oracle/Oracle.h"

namespace culprit::oracle {

/// The base of an oracle that changes some of another's answers.
class Forwarding : public Oracle {
public:
  explicit Forwarding(std::unique_ptr<Oracle> Inner = makeOracle()) : Inner(std::move(Inner)) {}

  Observation observe(const ir::Case &C, const Variant &V) override { return Inner->observe(C, V); }
  Observation compile(const ir::Case &C, const Variant &V, Stage Last) override {
    return Inner->compile(C, V, Last);
  }
  std::shared_ptr<const interp::Reference> reference(const ir::Case &C, const Variant &V) override {
    return Inner->reference(C, V);
  }
  Variant resolve(const ir::Case &C, const Variant &V) override { return Inner->resolve(C, V); }
  unsigned llvmMajor(const Variant &V) override { return Inner->llvmMajor(V); }
  uint64_t runs() const override { return Inner->runs(); }

private:
  std::unique_ptr<Oracle> Inner;
};

} // namespace culprit::oracle
