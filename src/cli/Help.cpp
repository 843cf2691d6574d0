#include "Help.h"

#include <fmt/format.h>

namespace culprit::cli {

using namespace report;

std::string spelling(const Option &O) {
  return fmt::format("{}--{}{}{}", O.Short ? fmt::format("-{}, ", O.Short) : "", O.Name,
                     O.Value.empty() ? "" : " ", O.Value);
}

Facts exitCodes() {
  return {
      {{"0", {"No bug; for triage, reduce, blame and bisect, the job is done."}},
       {"1", {"A bug was seen; for triage, reduce, blame and bisect, there is none to work on."}},
       {"2", {"Bad usage or unreadable input."}},
       {"3", {"The kernel itself is invalid."}},
       {"125", {"Unsupported or inconclusive; 'git bisect run' skips it."}}}};
}

Document programHelp() {
  Facts Commands;
  for (const Command &C : allCommands())
    Commands.add(C.Name, {C.Summary});
  return {{{"culprit", Style::Strong}, ": ", Tagline},
          {Paragraph{
               {"Usage: culprit COMMAND [options], culprit COMMAND --help, or culprit --version"}},
           Heading{"Commands"}, Commands, Heading{"Exit codes"}, exitCodes()}};
}

Document commandHelp(const Command &C) {
  Document D{{"Usage: ", {"culprit " + C.Name, Style::Strong}, " " + C.Usage},
             {Paragraph{{C.Description}}}};
  for (const OptionGroup &Group : C.Groups) {
    Facts Options;
    for (const Option &O : Group.Options)
      Options.add(spelling(O), {O.Help, O.Repeatable ? " Repeatable." : ""});
    D.add(Heading{Group.Title});
    D.add(std::move(Options));
  }
  return D;
}

} // namespace culprit::cli
