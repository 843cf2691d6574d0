// What POSIX has no words for. Each function says what it does on a system that cannot tell.
#pragma once

#include "culprit/support/Text.h"

#include <sys/types.h>

namespace culprit::platform {

/// Has the kernel kill this process when its parent ends. Elsewhere the janitor does that.
void dieWithParent();

/// The longest that any thread of the process has waited for a processor so far, or zero.
Duration timeWaitedForProcessor(pid_t Process);

/// The size of this process's address space, or zero.
uint64_t addressSpaceInUse();

/// The paths of the shared libraries in this process.
std::vector<std::string> loadedLibraries();

} // namespace culprit::platform
