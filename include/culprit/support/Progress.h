#pragma once

#include <string>

namespace culprit {

/// Where long work says how it is going. This base says nothing; `cli` prints.
class Progress {
public:
  virtual ~Progress() = default;
  /// The state of the work, which replaces the one before. Cheap enough to call for every test.
  virtual void status(const std::string & /*Text*/) {}
  /// A fact that stays on the screen.
  virtual void note(const std::string & /*Text*/) {}
  virtual void warn(const std::string & /*Text*/) {}
};

/// From now on the first SIGINT or SIGTERM only sets `interrupted`, and the second ends the
/// process.
void catchInterrupts();
/// Long work polls this, saves what it has and returns.
bool interrupted();

} // namespace culprit
