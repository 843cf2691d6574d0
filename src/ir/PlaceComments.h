// What parsing and printing need of culprit/ir/Places.h.
#pragma once

#include <string>
#include <string_view>

namespace llvm {
class AsmParserContext;
class Instruction;
class Module;
} // namespace llvm

namespace culprit::ir {

bool hasPlaceComments(std::string_view Text);
/// `Positions` says where in `Text` each instruction of `M` stands.
void readPlaceComments(std::string_view Text, const llvm::Module &M,
                       const llvm::AsmParserContext &Positions);
/// Empty if the instruction had no such comment.
std::string commentedPlace(const llvm::Instruction &I);
std::string printWithPlaceComments(const llvm::Module &M);

} // namespace culprit::ir
