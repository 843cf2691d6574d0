#include "Command.h"

int main(int Count, char **Words) {
  return static_cast<int>(culprit::cli::runProgram({Words + 1, Words + Count}));
}
