#pragma once

#include "culprit/support/Verdict.h"

#include <exception>
#include <string>
#include <vector>

namespace culprit {

/// What happened, as data: the terminal, JSON and the reports are rendered from the same record.
struct Diagnostic {
  /// One labelled line below the message: "at", "thread", "source", "from", "note", "try", "log".
  struct Detail {
    std::string Label;
    std::string Text;
  };

  std::string Kind; ///< Stable and in kebab case, such as "branch-on-poison".
  std::string Message;
  std::vector<Detail> Details;

  bool empty() const { return Kind.empty(); }
  Diagnostic &add(std::string Label, std::string Text);
  /// The message, then each detail on a line of its own.
  std::string str() const;
};

/// Ends the job at hand with a verdict that blames no compiler. Never thrown through LLVM's frames.
class Error : public std::exception {
public:
  Error(Verdict V, Diagnostic D) : V(V), D(std::move(D)) {}
  Verdict verdict() const { return V; }
  const Diagnostic &diagnostic() const { return D; }
  const char *what() const noexcept override { return D.Message.c_str(); }

private:
  Verdict V;
  Diagnostic D;
};

/// Bad usage or unreadable input. The message names the file, the place and the cause.
Error inputError(std::string Kind, std::string Message);
/// Something that we, a toolchain or a device cannot take, or that is not installed.
Error unsupportedError(std::string Kind, std::string Message);
/// A failed system call: `What`, then the text of `errno`.
Error systemError(const std::string &What);

} // namespace culprit
