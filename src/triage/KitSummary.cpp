// The wording of a kit's offer and of its answer.
#include "culprit/triage/Kit.h"

#include "culprit/ir/PtxCase.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace culprit::triage {
namespace {

using report::code;

std::string placeOfSite(const rewrite::Site &Site) {
  return (Site.Source.empty() ? Site.Location : Site.Source) + ": " + Site.Text;
}

Json sitesAsJson(const std::vector<rewrite::Site> &Sites) {
  Json List = Json::array();
  for (const rewrite::Site &Site : Sites)
    List.push_back({{"location", Site.Location}, {"text", Site.Text}, {"source", Site.Source}});
  return List;
}

void addOffer(report::Document &D, const KitOffer &Offer) {
  if (Offer.Folder.empty())
    mainFacts(D).add("no kit", {Offer.Obstacle.str()});
  else
    mainFacts(D).add("kit", {code(Offer.Folder.string()),
                             fmt::format(": the kernel as it is, and after {}",
                                         plural(Offer.Rewrites.size(), "rewrite"))});
  if (Offer.Hazards.empty()) {
    D.add(report::Paragraph{
        {"The kernel has no shape that " + Offer.Compiler + " is known to have got wrong."}});
  } else {
    D.add(
        report::Paragraph{{"Shapes that " + Offer.Compiler +
                           " has got wrong before, the rarest first. None of them shows a bug."}});
    report::Table Shapes{{"removed by", "in correct kernels", "sites", "first site"}};
    for (const rewrite::Hazard &H : Offer.Hazards)
      Shapes.Rows.push_back({code(H.Rewrite),
                             H.Prevalence ? fmt::format("{}%", *H.Prevalence) : "?",
                             std::to_string(H.Sites.size()), placeOfSite(H.Sites[0])});
    D.add(std::move(Shapes));
  }
}

report::Line howToAskDevice(const KitOffer &Offer) {
  if (Offer.Folder.empty())
    return {"run the same command where the device is"};
  return {
      "run ", code("sh run.sh"), " in a copy of the kit where the device is, then ",
      code(quoteCommand({"culprit", "kit", Offer.Folder.string(), "--results", "results.txt"}))};
}

std::string unrunCompiler(const KitOffer &Offer) {
  return Offer.Compiler + " was not run, as no device for it is here";
}

/// An inferred launch may be too small to show a race, so its size is given.
std::string whatWasChecked(const ir::Case &C) {
  std::string Text = "the kernel is valid";
  if (C.Launch.Inferred) {
    uint64_t Threads = 1;
    for (unsigned I = 0; I < 3; ++I)
      Threads *= uint64_t{C.Launch.Main.Grid[I]} * C.Launch.Main.Block[I];
    Text += " on an inferred launch of " + plural(Threads, "thread");
  }
  return ir::isPtx(C) ? Text : Text + ", and LLVM's passes keep its results";
}

std::string trialInWords(const KitAnswer::Trial &Trial) {
  return fmt::format("{} of {}", Trial.Failures, Trial.Runs);
}

Json trialAsJson(const KitAnswer::Trial &Trial) {
  Json Object{{"code", Trial.Code},
              {"verdict", toString(Trial.Outcome.Result)},
              {"runs", Trial.Runs},
              {"failures", Trial.Failures}};
  if (!Trial.Outcome.Reason.empty())
    Object["diagnostic"] = culprit::toJson(Trial.Outcome.Reason);
  return Object;
}

} // namespace

report::Document summary(const KitOffer &Offer) {
  report::Document D = report::startAnswer({.Result = Verdict::Ok,
                                            .Fault = {"wrote a kit for " + Offer.Compiler},
                                            .Next = howToAskDevice(Offer)});
  addOffer(D, Offer);
  return D;
}

Json toJson(const KitOffer &Offer) {
  Json Object = report::jsonHead(Verdict::Ok);
  Object["hazards"] = Json::array();
  for (const rewrite::Hazard &H : Offer.Hazards)
    Object["hazards"].push_back(
        {{"rewrite", H.Rewrite},
         {"percent_of_correct_kernels", H.Prevalence ? Json(*H.Prevalence) : Json()},
         {"sites", sitesAsJson(H.Sites)}});
  Object["kit"] = Offer.Folder.empty()
                      ? Json{{"diagnostic", culprit::toJson(Offer.Obstacle)}}
                      : Json{{"directory", Offer.Folder.string()}, {"rewrites", Offer.Rewrites}};
  return Object;
}

report::Document summary(const report::Record &R, const KitOffer &Offer) {
  report::Document D = report::summary(R,
                                       {R.verdict(),
                                        {"no fault was found, but " + unrunCompiler(Offer)},
                                        {whatWasChecked(R.Case)},
                                        howToAskDevice(Offer)},
                                       {});
  addOffer(D, Offer);
  return D;
}

Json toJson(const report::Record &R, const KitOffer &Offer) {
  Json Object = report::toJson(R), Own = toJson(Offer);
  Object["not_run"] = unrunCompiler(Offer);
  Object["hazards"] = Own["hazards"];
  Object["kit"] = Own["kit"];
  return Object;
}

report::Document summary(const KitAnswer &Answer) {
  const verdict::Judgement &Outcome = Answer.Outcome;
  report::Opening First = report::openingOf(Outcome.Result, Outcome.Reason);
  if (Outcome.Result == Verdict::Match)
    First.Problem = {"the device's result agrees with the reference"};
  if (isBug(Outcome.Result)) {
    if (!Outcome.ValidityChecked)
      First.Fault = {
          "the fault may be in the compiler, driver or device, but the kernel's validity "
          "is unchecked"};
    First.Next = {"send the kit to the device's vendor as a bug report"};
    if (!Answer.Cures.empty())
      First.Next.insert(First.Next.end(),
                        {"; until it is fixed, the rewrite ", code(Answer.Cures[0]), " avoids it"});
  }
  report::Document D = startAnswer(First);
  report::Facts F;
  addDetails(F, Outcome.Reason);
  F.add("device",
        {Answer.Device.empty() ? Answer.System : Answer.Device + ", on " + Answer.System});
  if (!Answer.Cures.empty()) {
    F.add("cured by", {code(join(Answer.Cures, ", "))});
    if (!Answer.Sites.empty())
      F.add("site", {placeOfSite(Answer.Sites[0])});
    F.add("to ship", report::withCode(rewrite::findRewrite(Answer.Cures[0]).Advice));
  } else if (isBug(Outcome.Result)) {
    F.add("cured by", {"no rewrite that was run"});
  }
  for (const std::string &Warning : Answer.Warnings)
    F.add("warning", {Warning});
  D.add(std::move(F));
  report::Table Trials{{"code", "verdict", "failed runs"}};
  for (const KitAnswer::Trial &Trial : Answer.Trials)
    Trials.Rows.push_back(
        {code(Trial.Code), report::styled(Trial.Outcome.Result), trialInWords(Trial)});
  addTable(D, std::move(Trials), "The result of every rewrite",
           [&](size_t Row) { return !Row || Answer.Trials[Row].Outcome.Result != Outcome.Result; });
  addLongDetails(D, Outcome.Reason);
  return D;
}

Json toJson(const KitAnswer &Answer) {
  Json Object = report::jsonHead(Answer.Outcome.Result, Answer.Outcome.Reason);
  Object["system"] = Answer.System;
  Object["device"] = Answer.Device;
  Object["cures"] = Answer.Cures;
  Object["sites"] = sitesAsJson(Answer.Sites);
  Object["warnings"] = Answer.Warnings;
  for (const KitAnswer::Trial &Trial : Answer.Trials)
    Object["trials"].push_back(trialAsJson(Trial));
  return Object;
}

} // namespace culprit::triage
