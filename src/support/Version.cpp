#include "culprit/support/Version.h"

std::string_view culprit::version() { return CULPRIT_VERSION; }
