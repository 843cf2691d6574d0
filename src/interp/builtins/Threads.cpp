// The ids and the barrier of each target.
#include "builtins/Families.h"

using namespace llvm;

namespace culprit::interp {

namespace {

using Queries = std::initializer_list<std::pair<StringRef, Query>>;

/// For names such as "tid.x".
bool bindAxis(Site &S, StringRef Name, Queries Known) {
  auto [Stem, Axis] = Name.rsplit('.');
  for (auto [Text, What] : Known) {
    if (Text != Stem || Axis.size() != 1 || Axis[0] < 'x')
      continue;
    S.query(S.result(), What, Axis[0] - 'x');
    return true;
  }
  return false;
}

/// OpenCL and Metal name the memory that a barrier orders by two flags, in opposite orders.
void bindFlaggedBarrier(Site &S, uint64_t SharedFlag, uint64_t GlobalFlag) {
  S.meet([=, Flags = S.arg(0)](Lane &L) {
    uint64_t Bits = L.number(Flags);
    return Meeting{.Orders = static_cast<Domains>((Bits & SharedFlag ? SharedMemory : 0) |
                                                  (Bits & GlobalFlag ? GlobalMemory : 0))};
  });
}

void ballot(Team &All) {
  SmallVector<Piece, 64> Bits(All[0].out().Type->getIntegerBitWidth(), {exact(0), 1});
  for (Lane &L : All)
    if (uint64_t Id = L.query(Query::LaneId); Id < Bits.size())
      Bits[Id].V = All.context().freeze(L[L.in(0)], 1);
  Value Result = All.context().concat(Bits);
  for (Lane &L : All)
    L[L.out()] = Result;
}

} // namespace

bool bindNvvmThreads(Site &S, StringRef Name) {
  if (Name == "barrier.cta.sync.aligned.all" || Name == "barrier.cta.sync.all") {
    S.meet([Id = S.arg(0), Aligned = Name.contains("aligned")](Lane &L) {
      return Meeting{
          .Barrier = static_cast<uint32_t>(L.number(Id)), .Aligned = Aligned, .Orders = AllMemory};
    });
    return true;
  }
  return Name.consume_front("read.ptx.sreg.") && bindAxis(S, Name,
                                                          {{"tid", Query::LocalId},
                                                           {"ctaid", Query::GroupId},
                                                           {"ntid", Query::GroupSize},
                                                           {"nctaid", Query::GroupCount}});
}

bool bindAmdgcnThreads(Site &S, StringRef Name) {
  if (Name == "s.barrier")
    S.meet({.Orders = AllMemory});
  else if (Name.starts_with("ballot."))
    S.meet({.Who = Meeting::Of::ActiveLanes}, ballot);
  else
    return bindAxis(S, Name, {{"workitem.id", Query::LocalId}, {"workgroup.id", Query::GroupId}});
  return true;
}

bool bindOpenClThreads(Site &S, StringRef Name) {
  if (Name == "7barrierj") {
    bindFlaggedBarrier(S, 1, 2);
    return true;
  }
  for (auto [Text, What] : Queries{{"12get_local_idj", Query::LocalId},
                                   {"12get_group_idj", Query::GroupId},
                                   {"13get_global_idj", Query::GlobalId},
                                   {"14get_local_sizej", Query::GroupSize},
                                   {"14get_num_groupsj", Query::GroupCount},
                                   {"15get_global_sizej", Query::GlobalSize}}) {
    if (Text != Name)
      continue;
    S.step([What, Dimension = S.arg(0), To = S.result(), Width = S.width(S.result())](Lane &L) {
      L[To] = exact(L.query(What, L.number(Dimension)), Width);
    });
    return true;
  }
  return false;
}

bool bindAirThreads(Site &S, StringRef Name) {
  if (Name != "wg.barrier")
    return false;
  bindFlaggedBarrier(S, 2, 1);
  return true;
}

} // namespace culprit::interp
