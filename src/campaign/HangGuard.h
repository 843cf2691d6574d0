// Keeps every process of a campaign off a GPU once one launch on it has hung. The searches fork, so
// the news travels as a folder, which also holds the kernel.
#pragma once

#include "Jobs.h"

namespace culprit::campaign {

class HangGuard : public oracle::Oracle {
public:
  HangGuard(std::unique_ptr<Oracle> Inner, fs::path Alarm)
      : Inner(std::move(Inner)), Alarm(std::move(Alarm)) {}

  /// Says whose kernels run from now on.
  void workOn(Failure Subject) { Current = std::move(Subject); }
  /// Whose kernel hung, if one has.
  static std::optional<Failure> raised(const fs::path &Alarm);
  /// The kernel and its launch.
  static fs::path evidence(const fs::path &Alarm) { return Alarm / "case"; }

  oracle::Observation observe(const ir::Case &C, const oracle::Variant &V) override;
  oracle::Observation compile(const ir::Case &C, const oracle::Variant &V,
                              oracle::Stage Last) override {
    return Inner->compile(C, V, Last);
  }
  std::shared_ptr<const interp::Reference> reference(const ir::Case &C,
                                                     const oracle::Variant &V) override {
    return Inner->reference(C, V);
  }
  oracle::Variant resolve(const ir::Case &C, const oracle::Variant &V) override {
    return Inner->resolve(C, V);
  }
  unsigned llvmMajor(const oracle::Variant &V) override { return Inner->llvmMajor(V); }
  uint64_t runs() const override { return Inner->runs(); }

private:
  std::unique_ptr<Oracle> Inner;
  fs::path Alarm;
  Failure Current;
};

} // namespace culprit::campaign
