// What the layer remembers of a program's OpenCL objects, because no query returns it.
#pragma once

#include "Client.h"
#include "OpenclApi.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

namespace culprit::capture::cl {

struct Argument {
  enum class Kind { Unset, Value, Local, Svm };
  Kind How = Kind::Unset;
  std::string Data;
  size_t LocalBytes = 0;
};

struct Kernel {
  std::vector<Argument> Arguments;
  Counter *Skipped = nullptr;
};

struct Program {
  static inline std::atomic<uint64_t> Made{0};
  std::string Binary; ///< SPIR-V or bitcode that it was made from.
  bool Specialized = false;
  bool HasRun = false;
  uint64_t Serial = ++Made;
};

/// A handle's record is replaced when the handle comes back as a new object.
struct Objects {
  std::mutex Lock; ///< Never held across a call that may wait.
  std::unordered_map<Object, Kernel> Kernels;
  std::unordered_map<Object, Program> Programs;
  /// The program's own references, so that no dead handle is ever passed on.
  std::unordered_map<Object, unsigned> Buffers, Queues;
  std::map<uint64_t, uint64_t> SvmSizes;
  std::unordered_set<Object> UnsetEvents;
};

/// Gives `Use` the records, under their lock.
template <class Work> void withObjects(Work Use) {
  guarded([&] {
    auto &All = lasting<Objects>();
    std::lock_guard Hold(All.Lock);
    Use(All);
  });
}

/// Whether this thread is in a callback of the program's, where nothing may block.
inline thread_local bool InCallback = false;

int enqueueKernel(Object Queue, Object Kernel, uint32_t Dimensions, const size_t *Offset,
                  const size_t *Global, const size_t *Local, uint32_t WaitCount,
                  const Object *WaitFor, Object *Event);
int enqueueTask(Object Queue, Object Kernel, uint32_t WaitCount, const Object *WaitFor,
                Object *Event);

} // namespace culprit::capture::cl
