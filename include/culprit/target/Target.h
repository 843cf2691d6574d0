// What differs between the families of targets, as data.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace culprit::target {

enum class Family { Host, Nvptx, Amdgpu, Spir, Air };

/// What an address space is for.
enum class Space { Generic, Global, Constant, Shared, Private };

struct Target {
  Family Id;
  std::string_view Name;   ///< As `--target` takes it.
  std::string_view Triple; ///< For a module that has none.
  std::string_view Layout; ///< Likewise.
  unsigned GenericSpace;
  unsigned GlobalSpace;
  unsigned ConstantSpace;
  unsigned SharedSpace;
  unsigned PrivateSpace; ///< Of `alloca`.
  unsigned KernelConvention;
  unsigned SubgroupSize; ///< Where nothing else says.
  /// Whether a thread that has returned counts as having arrived at a barrier.
  bool ReturnedThreadsArrive;

  /// Nothing for a number that the family does not define.
  std::optional<Space> space(unsigned AddressSpace) const;
};

std::span<const Target> allTargets();
const Target &targetOf(Family Id);
const Target *findTarget(std::string_view Name);
/// By the triple. Any CPU, or none, is the host.
const Target &targetOfTriple(std::string_view Triple);
const Target &targetOf(const llvm::Module &M);

/// Whether the function is marked as a kernel, by its calling convention or by metadata.
bool isKernel(const llvm::Function &F);

/// The warp or wave size that the IR or the CPU fixes. `Cpu` replaces the function's own.
std::optional<unsigned> fixedSubgroupSize(const llvm::Function &Kernel, std::string_view Cpu = {});

/// A parameter of an AIR kernel, as `!air.kernel` describes it.
struct AirParameter {
  std::string Kind;  ///< Without "air.": "buffer", "thread_position_in_grid", ...
  unsigned Slot = 0; ///< Of a buffer.
};
/// One per parameter, or none if `!air.kernel` does not list the function.
std::vector<AirParameter> airParameters(const llvm::Function &Kernel);

} // namespace culprit::target
