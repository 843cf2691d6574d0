// The ingredients of a kernel: its operations, such as "ashr" or "smin:i16", and structures, such
// as "irreducible". Loads, stores and the rest that every kernel needs are left out.
#pragma once

#include "culprit/campaign/Index.h"
#include "culprit/ir/Case.h"

namespace culprit::campaign {

/// A pass that breaks an operation mostly does so for every type, and an instruction selector for
/// one, so only `Typed` shapes tell types apart.
enum class Detail { Untyped, Typed };

Names shapeOf(std::string_view Ir, Detail How);
/// What a pass replaced in `Before`, or else the shape of all of it. Nothing if either is empty, or
/// is text of another release that does not parse.
std::optional<Names> shapeOfChange(std::string_view Before, std::string_view After);

/// The operation of a reduced kernel that fewest others would have by chance, if it has any.
std::optional<std::string> triggerOf(const Names &Shape);

/// The case with the operations in `Triggers` replaced by others, which compute something else from
/// the same operands. Nothing if it has none. The result may have undefined behaviour.
std::optional<ir::Case> without(const ir::Case &C, const Names &Triggers, unsigned Llvm);

} // namespace culprit::campaign
