#include "culprit/support/Platform.h"

#include "culprit/support/Files.h"
#include "culprit/support/Process.h"

#include <csignal>
#include <fstream>
#include <unistd.h>

#ifdef __linux__
#include <sched.h>
#include <sys/prctl.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

namespace culprit {

void platform::dieWithParent() {
#ifdef __linux__
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

Duration platform::timeWaitedForProcessor(pid_t Process) {
  uint64_t Longest = 0;
  std::error_code Gone;
  for (fs::directory_iterator Task("/proc/" + std::to_string(Process) + "/task", Gone), End;
       !Gone && Task != End; Task.increment(Gone)) {
    uint64_t Ran = 0, Waited = 0;
    std::ifstream(Task->path() / "schedstat") >> Ran >> Waited;
    Longest = std::max(Longest, Waited);
  }
  return std::chrono::duration_cast<Duration>(std::chrono::nanoseconds(Longest));
}

uint64_t platform::addressSpaceInUse() {
  uint64_t Pages = 0;
  std::ifstream("/proc/self/statm") >> Pages;
  return Pages * ::sysconf(_SC_PAGESIZE);
}

std::vector<std::string> platform::loadedLibraries() {
  std::vector<std::string> Paths;
#ifdef __APPLE__
  for (uint32_t I = 1; I < _dyld_image_count(); ++I)
    Paths.emplace_back(_dyld_get_image_name(I));
#else
  auto Add = [](dl_phdr_info *Library, size_t, void *List) {
    if (*Library->dlpi_name)
      static_cast<std::vector<std::string> *>(List)->emplace_back(Library->dlpi_name);
    return 0;
  };
  ::dl_iterate_phdr(Add, &Paths);
#endif
  return Paths;
}

fs::path executablePath() {
#ifdef __APPLE__
  char Path[4096];
  uint32_t Size = sizeof(Path);
  _NSGetExecutablePath(Path, &Size);
  return fs::weakly_canonical(Path);
#else
  return fs::read_symlink("/proc/self/exe");
#endif
}

unsigned availableCores() {
#ifdef __linux__
  cpu_set_t Allowed;
  if (::sched_getaffinity(0, sizeof(Allowed), &Allowed) == 0)
    return CPU_COUNT(&Allowed);
#endif
  return std::max(1L, ::sysconf(_SC_NPROCESSORS_ONLN));
}

} // namespace culprit
