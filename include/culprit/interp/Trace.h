// Watching one run. It costs nothing unless asked for.
#pragma once

#include "culprit/interp/Reference.h"

namespace llvm {
class BasicBlock;
class Constant;
class Instruction;
class Value;
} // namespace llvm

namespace culprit::interp {

/// A place in memory.
struct Location {
  /// Distinct for each allocation of the run: a stack slot per call, a shared variable per group.
  uint64_t Object = 0;
  std::string_view Buffer;            ///< The launch's name for a buffer or global, if it has one.
  const llvm::Value *Owner = nullptr; ///< The alloca, global or parameter that made the object.
  int64_t Offset = 0;
};

/// A value as a thread holds it. Valid only during the call that it is passed to.
class TracedValue {
public:
  virtual ~TracedValue() = default;
  /// Whether every bit is fixed: no poison, undef, interval or choice.
  virtual bool isExact() const = 0;
  /// With poison or undef in the lanes that are not defined, and one allowed value for an interval.
  /// Null if it holds an address.
  virtual llvm::Constant *toConstant() const = 0;
  /// Where a scalar pointer points.
  virtual std::optional<Location> target() const = 0;
};

/// Events come in the order of execution. Those of one thread are in its program order: an
/// instruction's accesses, then its `executed`; a call's `executed` after the callee's `ret`; all
/// phis of a block after its `entered`.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void dispatched(size_t /*Index*/) {}
  virtual void entered(const ThreadId &, const llvm::BasicBlock &) {}
  /// `Result` is null for an instruction that has none.
  virtual void executed(const ThreadId &, const llvm::Instruction &,
                        const TracedValue * /*Result*/) {}
  virtual void accessed(const ThreadId &, const llvm::Instruction &, const Location &,
                        uint64_t /*Size*/, bool /*IsWrite*/) {}
};

/// One run with one seed. Unlike `interpret`, it does not say whether the case is valid.
Reference trace(const llvm::Module &M, const launch::BoundLaunch &L, Observer &Watcher,
                const Options &O = {});

} // namespace culprit::interp
