#include "Steps.h"
namespace culprit::blame {
void findFirstWrongValue(Inquiry &) {}
} // namespace culprit::blame
