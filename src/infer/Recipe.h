// A guess at a launch, in a form that is easy to vary.
#pragma once

#include "Numbers.h"
#include "Watch.h"
#include "culprit/infer/Infer.h"

namespace llvm {
class GlobalVariable;
} // namespace llvm

namespace culprit::infer {

/// Where a parameter points, if not to the start of a buffer of its own.
struct Placement {
  std::string Buffer; ///< Empty: null.
  int64_t Offset = 0;
};

struct Recipe {
  launch::Dim3 Block{1, 1, 1};
  uint32_t Groups = 1;
  int64_t Size = 16; ///< What `Draw::Size` gives.
  Draw Scalars = Draw::Size, Contents = Draw::Small;
  uint64_t Seed = 0;
  /// One of a few settings of the module's variables. With 0, those that have an initialiser keep
  /// it.
  unsigned Variables = 0;

  // Exceptions to the above. Scalars go by their place among all those in the arguments.
  std::map<size_t, llvm::APInt> Scalar;
  std::map<size_t, launch::Definedness> Undefined;
  std::map<std::string, Draw> Content;
  std::map<std::string, Placement> Pointer;
  const std::vector<launch::Arg> *Example = nullptr;

  /// Whether a program would pass such arguments on an ordinary day.
  bool isPlain() const { return Undefined.empty() && Pointer.empty() && !Variables; }
  bool hasVariedContents() const;
};

/// Turns recipes into launches.
class LaunchMaker {
public:
  LaunchMaker(const llvm::Function &Kernel, const Options &O);

  /// With `Trial`, memory is cut down to what that run of the same recipe used, and `Slack` more.
  launch::Launch prepare(const Recipe &R, const Watch *Trial = nullptr, uint64_t Slack = 0);
  Recipe randomRecipe(Random &Rng) const;
  /// Changes one thing.
  Recipe vary(Recipe R, Random &Rng) const;
  /// One for each value of the arguments, if they are only a few bits. Call `prepare` first.
  std::vector<Recipe> allRecipes() const;
  bool hasInputs() const;
  size_t scalarCount() const { return ScalarTypes.size(); }

  const std::vector<launch::Dim3> Shapes;
  /// Only another function can pass null, poison or two pointers into one buffer.
  const bool IsCallee;
  Layouts Known;

private:
  llvm::APInt scalar(const Recipe &R, size_t Index) const;
  void varyScalar(Recipe &R, Random &Rng) const;
  void varyPointer(Recipe &R, Random &Rng) const;
  Bytes drawContents(const launch::Buffer &B, uint64_t Size, Draw Kind, int64_t Given,
                     Random Rng) const;
  void addBuffer(launch::Launch &L, const std::string &Name, const Recipe &R, const Watch *Trial);
  void addVariable(launch::Launch &L, const llvm::GlobalVariable &G, const Recipe &R) const;

  const llvm::Function &Kernel;
  const bool IsPair; ///< Another module is held against the kernel's.
  const std::vector<const llvm::GlobalVariable *> Variables;
  const std::optional<unsigned> SubgroupSize;
  Numbers Source;
  std::vector<const llvm::Type *> ScalarTypes;
  std::vector<std::string> BufferNames, PointerNames;
};

} // namespace culprit::infer
