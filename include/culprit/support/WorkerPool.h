#pragma once

#include "culprit/support/Process.h"

#include <deque>

namespace culprit {

/// Lasting forked workers that each turn a request into a reply: the meaning of `-j`.
///
/// A worker is forked when it is first needed, and again after it died. It keeps what its handler
/// sets up, such as an oracle with a warm runner, which it must make for itself.
class WorkerPool {
public:
  using Handler = std::function<std::string(std::string_view Request)>;

  struct Reply {
    uint64_t Id = 0;
    std::string Data;
    /// The worker died, which is our own failure and never a compiler's. `Data` is empty.
    std::optional<ProcessResult> Death;
  };

  WorkerPool(unsigned Workers, Handler Handle);

  /// Queues a request. Ids count up from 0.
  uint64_t submit(std::string Request);
  /// Requests that were submitted and whose replies have not been taken.
  size_t pending() const;
  /// The next reply to finish. Nothing if none is pending, after `Timeout`, or on a signal. An
  /// `Error` that the handler threw is thrown again here.
  std::optional<Reply> next(std::optional<Duration> Timeout = {});
  /// All replies, in the order of the requests. Nothing else may be pending.
  std::vector<Reply> map(std::vector<std::string> Requests);

private:
  struct Worker {
    std::unique_ptr<Server> Process;
    std::optional<uint64_t> Busy;
  };
  void dispatch();

  Handler Handle;
  std::vector<Worker> Workers;
  std::deque<std::pair<uint64_t, std::string>> Queue;
  uint64_t NextId = 0;
};

} // namespace culprit
