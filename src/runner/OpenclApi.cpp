#include "OpenclApi.h"

#include "culprit/support/Files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace culprit::runner::cl {
namespace {

using launch::ImageKind;

template <class Function, class... Subject> std::vector<Handle> list(Function *Ask, Subject... Of) {
  uint32_t Count = 0;
  if (Ask(Of..., 0, nullptr, &Count) != 0)
    return {};
  std::vector<Handle> All(Count);
  Ask(Of..., Count, All.data(), nullptr);
  return All;
}

launch::DeviceInfo describe(const Api &Cl, Handle Platform, Handle Device) {
  launch::DeviceInfo D;
  std::string Version = text(Cl.PlatformInfo, Platform, Info::PlatformVersion);
  D.Name = text(Cl.DeviceInfo, Device, Info::DeviceName);
  D.Driver = text(Cl.PlatformInfo, Platform, Info::PlatformName) + " " +
             text(Cl.DeviceInfo, Device, Info::DriverVersion);
  // PoCL names its LLVM, which limits the bitcode that it can read.
  if (size_t At = Version.find("LLVM "); At != std::string::npos)
    D.Driver += ", " + Version.substr(At, Version.find(',', At) - At);
  D.IsGpu = number<uint64_t>(Cl.DeviceInfo, Device, Info::DeviceType) == TypeGpu;
  D.Extensions = splitCommand(text(Cl.DeviceInfo, Device, Info::Extensions));

  // Runtimes take newer SPIR-V than they list, so the versions are not compared.
  if (Cl.ProgramFromIl && !text(Cl.DeviceInfo, Device, Info::IlVersion).empty())
    D.Accepts.push_back(ImageKind::Spirv);
  if (std::ranges::count(D.Extensions, "cl_khr_spir"))
    D.Accepts.push_back(ImageKind::Bitcode);
  D.Accepts.push_back(ImageKind::OpenclC);
  return D;
}

} // namespace

std::string errorName(int Code) {
  static const std::map<int, std::string_view> Names = {{-2, "DEVICE_NOT_AVAILABLE"},
                                                        {-3, "COMPILER_NOT_AVAILABLE"},
                                                        {-4, "MEM_OBJECT_ALLOCATION_FAILURE"},
                                                        {-5, "OUT_OF_RESOURCES"},
                                                        {-6, "OUT_OF_HOST_MEMORY"},
                                                        {-11, "BUILD_PROGRAM_FAILURE"},
                                                        {-30, "INVALID_VALUE"},
                                                        {-36, "INVALID_COMMAND_QUEUE"},
                                                        {-42, "INVALID_BINARY"},
                                                        {-43, "INVALID_BUILD_OPTIONS"},
                                                        {-45, "INVALID_PROGRAM_EXECUTABLE"},
                                                        {-46, "INVALID_KERNEL_NAME"},
                                                        {-50, "INVALID_ARG_VALUE"},
                                                        {-51, "INVALID_ARG_SIZE"},
                                                        {-52, "INVALID_KERNEL_ARGS"},
                                                        {-54, "INVALID_WORK_GROUP_SIZE"},
                                                        {-55, "INVALID_WORK_ITEM_SIZE"},
                                                        {-59, "INVALID_OPERATION"},
                                                        {-61, "INVALID_BUFFER_SIZE"},
                                                        {-63, "INVALID_GLOBAL_WORK_SIZE"}};
  auto Found = Names.find(Code);
  return Found != Names.end() ? fmt::format("CL_{}", Found->second)
                              : fmt::format("OpenCL error {}", Code);
}

void chooseVendors(const Session &S) {
  fs::path Vendors = S.setting("icd");
  if (Vendors.empty())
    return;
  if (!fs::exists(Vendors))
    throw unsupportedError("no-driver",
                           fmt::format("there is no OpenCL runtime at '{}'", Vendors.string()));
  if (fs::is_directory(Vendors / "etc/OpenCL/vendors"))
    Vendors /= "etc/OpenCL/vendors";
  // Khronos's loader takes only a folder.
  if (!fs::is_directory(Vendors)) {
    writeFile(S.Scratch / "vendors/chosen.icd", readFile(Vendors));
    Vendors = S.Scratch / "vendors";
  }
  ::setenv("OCL_ICD_VENDORS", (fs::absolute(Vendors) / "").c_str(), 1);
  ::unsetenv("OCL_ICD_FILENAMES");
}

Chosen chooseDevice(const Session &S, const Api &Cl) {
  std::vector<Handle> Platforms = list(Cl.GetPlatforms);
  if (Platforms.empty())
    throw unsupportedError(
        "no-driver", S.setting("icd").empty()
                         ? "no OpenCL runtime is installed"
                         : fmt::format("no OpenCL runtime loads from '{}'", S.setting("icd")));
  std::vector<std::string> PlatformNames, DeviceNames;
  PlatformNames.reserve(Platforms.size());
  for (Handle Platform : Platforms)
    PlatformNames.push_back(text(Cl.PlatformInfo, Platform, Info::PlatformName));
  std::vector<Chosen> All;
  for (size_t I : S.select("platform", PlatformNames))
    for (Handle Device : list(Cl.GetDevices, Platforms[I], AnyType)) {
      All.push_back({Platforms[I], Device, describe(Cl, Platforms[I], Device)});
      DeviceNames.push_back(All.back().Described.Name);
    }
  return All[std::ranges::min(S.select("device", DeviceNames), {}, [&](size_t I) {
    return std::pair(All[I].Described.Accepts.front(), !All[I].Described.IsGpu);
  })];
}

} // namespace culprit::runner::cl
