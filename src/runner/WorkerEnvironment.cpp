// An OpenCL runtime in a prefix of its own, as conda installs one, may need the newer C++ library
// that came with it. A process holds only one, and the system's would be there first.
#include "Serve.h"
#include "culprit/support/Files.h"
#include "culprit/support/Platform.h"

#include <cstdlib>

namespace culprit::runner {
namespace {

constexpr std::string_view Runtime = "libstdc++.so.6";

/// The last number of "libstdc++.so.6.0.33", to which the path leads. Zero if it leads nowhere.
unsigned long revision(const fs::path &Library) {
  std::error_code Missing;
  fs::path File = fs::canonical(Library, Missing);
  return Missing ? 0 : std::strtoul(split(File.string(), '.').back().c_str(), nullptr, 10);
}

std::string valueOf(const Environment &Env, const char *Name) {
  const char *Inherited = std::getenv(Name);
  return Env.contains(Name) ? Env.at(Name) : Inherited ? Inherited : "";
}

} // namespace

Environment workerEnvironment(const launch::DeviceChoice &Choice) {
  Environment Env = Choice.Env;
  auto Setting = Choice.Settings.find("icd");
  bool IsSet = Setting != Choice.Settings.end() && !Setting->second.empty();
  fs::path Vendors = IsSet ? Setting->second : valueOf(Env, "OCL_ICD_VENDORS");
  if (Choice.Api != "opencl" || Vendors.empty())
    return Env;
  unsigned long Own = 0;
  for (const std::string &Library : platform::loadedLibraries())
    if (fs::path(Library).filename().string().starts_with(Runtime))
      Own = revision(Library);
  for (fs::path Prefix = fs::absolute(Vendors); Own && Prefix.has_relative_path();
       Prefix = Prefix.parent_path())
    if (fs::path Library = Prefix / "lib" / Runtime; revision(Library) > Own) {
      Env["LD_PRELOAD"] = std::string(trim(valueOf(Env, "LD_PRELOAD") + " " + Library.string()));
      break;
    }
  return Env;
}

} // namespace culprit::runner
