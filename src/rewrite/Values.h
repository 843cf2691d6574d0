// Building blocks for rewrites that take values apart.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace culprit::rewrite {

/// More pieces than this make a kernel too large to be of use.
constexpr unsigned MaxPieces = 256;

/// Whether the function is only ever launched, and never called.
bool isEntry(const llvm::Function &F);

/// Whether the value is provably neither undef nor poison. A launch gives defined arguments.
bool isDefined(const llvm::Value &V);
/// The value in a form that may be used twice, branched on or divided by.
llvm::Value *frozen(llvm::IRBuilderBase &B, llvm::Value *V);

/// The high half of the unsigned product, from products of half words. Both must be defined.
llvm::Value *productHigh(llvm::IRBuilderBase &B, llvm::Value *X, llvm::Value *Y);

/// A new stack slot in the entry block, in the layout's address space.
llvm::AllocaInst *makeSlot(llvm::Function &F, llvm::Type *T, const llvm::Twine &Name);

/// A phi beside `Phi` whose inputs are `Convert` of its inputs. Each is computed at the end of its
/// predecessor, once, even if that is listed twice.
llvm::PHINode *
mapPhi(llvm::PHINode &Phi, llvm::Type *T,
       llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::Value *)> Convert);

/// Moves the builder to where the result of `I` can first be used.
void insertAfter(llvm::IRBuilderBase &B, llvm::Instruction &I);

/// As `replace`, and then erases whatever only `Old` used.
void replaceAndSweep(llvm::Instruction &Old, llvm::Value *New);
/// The same for a struct, array or vector that `Whole` puts together from its pieces. Users that
/// only take a piece out again get it directly.
void replaceAggregate(llvm::Instruction &Old, llvm::Value *Whole);

/// The fields of a struct or the elements of an array.
uint64_t fieldCount(const llvm::Type *Aggregate);
/// The same through all levels, but at most a little above `MaxPieces`.
uint64_t leafCount(const llvm::Type *T);

} // namespace culprit::rewrite
