#include "culprit/infer/Infer.h"

#include <fmt/format.h>

#include <functional>
#include <set>

using namespace culprit::launch;

namespace culprit::infer {

static void renameAddresses(std::vector<Arg> &Args,
                            const std::function<void(std::string &)> &Rename) {
  for (Arg &A : Args)
    if (auto *Address = std::get_if<Arg::Address>(&A.Value))
      Rename(Address->Buffer);
    else if (auto *List = std::get_if<Arg::List>(&A.Value))
      renameAddresses(List->Items, Rename);
    else if (auto *Copy = std::get_if<Arg::Copy>(&A.Value))
      renameAddresses(Copy->Value, Rename);
}

Launch combine(std::span<const Launch> Launches) {
  Launch All = Launches.back();
  std::set<std::string> Shared;
  for (const Buffer &G : All.Globals)
    for (const Pointer &P : G.Pointers)
      Shared.insert(P.Buffer);
  for (Launch Next : Launches.first(Launches.size() - 1)) {
    auto Rename = [&](std::string &Name) { Name = fmt::format("{}.{}", All.Before.size(), Name); };
    for (Buffer &B : Next.Buffers) {
      if (Shared.contains(B.Name))
        continue;
      Rename(B.Name);
      for (Pointer &P : B.Pointers)
        Rename(P.Buffer);
      All.Buffers.push_back(std::move(B));
    }
    renameAddresses(Next.Main.Args, Rename);
    All.Before.push_back(std::move(Next.Main));
  }
  return All;
}

} // namespace culprit::infer
