// A small process that outlasts a SIGKILL of the command just long enough to kill the children's
// process groups and remove the scratch folder. One serves a process and all its forked copies.
#pragma once

#include <filesystem>
#include <sys/types.h>

namespace culprit::janitor {

void start();
/// The folder that holds every `TempDir`. Throws if it could not be made.
const std::filesystem::path &scratchRoot();

/// Records a child of this process, which leads a process group.
void adopt(pid_t Child);
/// Kills the child's group and those of its own recorded children, and forgets them. It must not
/// have been waited for yet, or its number could be another process's by now.
void killTree(pid_t Child);

} // namespace culprit::janitor
