#pragma once

#include "Description.h"
#include "culprit/oracle/Variant.h"

namespace culprit::oracle {

/// How the floats of this route depart from the IR's: as its oracle says, and as its flags allow.
std::vector<std::string> floatModel(const Description &D, const Variant &V);

} // namespace culprit::oracle
