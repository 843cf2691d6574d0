#pragma once

namespace culprit::reduce {

class Search;

/// Runs the steps, the boldest first, until none of them makes the case smaller.
void reduceToFixedPoint(Search &S);

} // namespace culprit::reduce
