#include "Profile.h"

#include "culprit/interp/Trace.h"
#include "culprit/ir/Bind.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::reduce {
namespace {

// These bound a profile's memory. Past them it knows less, and edits are mere guesses.
constexpr uint64_t MaxThreads = 4096;
constexpr size_t MaxTimeline = size_t(1) << 21;
constexpr size_t MaxThreadValues = size_t(1) << 22;
constexpr size_t MaxPages = size_t(1) << 17;
constexpr uint64_t MaxInputBytes = uint64_t(1) << 20;

constexpr uint64_t PageSize = 32;
/// What vector and asynchronous accesses of built-ins need at most.
constexpr uint64_t BuiltinAlign = 16;

class Recorder final : public interp::Observer {
public:
  Recorder(const Module &M, const launch::BoundLaunch &L, Profile &P)
      : Main(L.Dispatches.back()), MainIndex(L.Dispatches.size() - 1),
        Kernel(&ir::findKernel(M, Main.Kernel)), P(P) {
    P.FocusNumber = number(P.Focus);
    // Entries must stay where they are.
    P.Instructions.reserve(M.getInstructionCount());
  }

  void dispatched(size_t Index) override { InMain = Index == MainIndex; }

  void entered(const interp::ThreadId &Id, const BasicBlock &Block) override {
    if (const Instruction *Branch = lastBranch(Id); Branch && !Block.isEntryBlock())
      P.Instructions[Branch].Taken.insert(&Block);
  }

  void executed(const interp::ThreadId &Id, const Instruction &I,
                const interp::TracedValue *Result) override {
    History &H = P.Instructions[&I];
    bool InFocus = InMain && Id == P.Focus;
    if (I.isTerminator())
      lastBranch(Id) = &I;
    if (InFocus && I.getFunction() == Kernel && P.Timeline.size() <= MaxTimeline)
      P.Timeline.push_back(&I);
    if (Result) {
      bool Shown = (InFocus && SeenInFocus.insert(&I).second) || H.Runs == 0;
      if (I.getType()->isPointerTy())
        recordPointer(H, *Result, Shown);
      else if (H.Steady || Shown)
        recordValue(H, I, Id, Result->toConstant(), Shown);
    }
    ++H.Runs;
    H.LastTime = ++Time;
  }

  void accessed(const interp::ThreadId &, const Instruction &I, const interp::Location &At,
                uint64_t Size, bool IsWrite) override {
    History &H = P.Instructions[&I];
    (IsWrite ? H.Writes : H.Reads) = true;
    Footprint *F = At.Buffer.empty() ? nullptr : &touch(I, At, Size);
    if (F && IsWrite) {
      F->Written = true;
      P.OutputWrites.insert(&I);
    }
    Page *Current = nullptr;
    for (uint64_t Byte = At.Offset; Byte < At.Offset + Size; ++Byte) {
      if (Byte == uint64_t(At.Offset) || Byte % PageSize == 0)
        Current = page(At.Object, Byte, IsWrite);
      const Instruction *Writer = Current ? (*Current)[Byte % PageSize] : nullptr;
      if (IsWrite && Current)
        (*Current)[Byte % PageSize] = &I;
      else if (!IsWrite && Writer)
        H.Sources.insert(Writer);
      else if (!IsWrite && F && Byte < F->InputBytes.size())
        F->InputBytes.set(Byte);
    }
  }

  void finish(const std::vector<Symptom> &Symptoms) {
    if (P.Timeline.size() > MaxTimeline)
      P.Timeline.clear();
    for (const Symptom &S : Symptoms) {
      auto Object = Objects.find(S.Buffer);
      Page *Bytes = Object == Objects.end() ? nullptr : page(Object->second, S.Byte, false);
      const Instruction *Writer = Bytes ? (*Bytes)[S.Byte % PageSize] : nullptr;
      if (Writer && !is_contained(P.WrongWrites, Writer))
        P.WrongWrites.push_back(Writer);
    }
    sort(P.WrongWrites, [&](const Instruction *A, const Instruction *B) {
      return P.Instructions[A].LastTime < P.Instructions[B].LastTime;
    });
  }

private:
  using Page = std::array<const Instruction *, PageSize>;

  size_t number(const interp::ThreadId &Id) const {
    uint64_t Group = P.WholeLaunch ? launch::numberIn(Main.Grid, Id.Group) : 0;
    return Group * launch::volume(Main.Block) + launch::numberIn(Main.Block, Id.Thread);
  }

  const Instruction *&lastBranch(const interp::ThreadId &Id) {
    if (Running == LastBranches.end() || Running->first != Id)
      Running = LastBranches.try_emplace(Id).first;
    return Running->second;
  }

  static void recordPointer(History &H, const interp::TracedValue &Result, bool Shown) {
    if (!H.Uniform && !Shown)
      return;
    std::optional<interp::Location> At = Result.target();
    if (H.Runs && At && H.Target)
      H.Uniform &= At->Buffer == H.Target->Buffer && At->Owner == H.Target->Owner &&
                   At->Offset == H.Target->Offset;
    else if (H.Runs)
      H.Uniform &= !At && !H.Target;
    H.Steady = H.Uniform;
    if (Shown) {
      H.Target.reset();
      if (At)
        H.Target = Place{std::string(At->Buffer), At->Owner, At->Offset};
      H.Value = At ? nullptr : Result.toConstant();
    }
  }

  void recordValue(History &H, const Instruction &I, const interp::ThreadId &Id, Constant *Value,
                   bool Shown) {
    if (H.Runs && H.Uniform && Value != H.Value) {
      H.Uniform = false;
      H.Steady = InMain && P.Threads > 1 && ThreadValues + P.Threads <= MaxThreadValues;
      if (H.Steady) {
        ThreadValues += P.Threads;
        H.PerThread.resize(P.Threads);
        for (unsigned Thread : Visitors[&I].set_bits())
          H.PerThread[Thread] = H.Value;
      }
    }
    if (Shown)
      H.Value = Value;
    if (!InMain || P.Threads == 1 || !H.Steady)
      return;
    size_t Thread = number(Id);
    if (H.Uniform) {
      Visitors.try_emplace(&I, P.Threads).first->second.set(Thread);
    } else if (!H.PerThread[Thread] || H.PerThread[Thread] == Value) {
      H.PerThread[Thread] = Value;
    } else {
      H.Steady = false;
    }
  }

  Footprint &touch(const Instruction &I, const interp::Location &At, uint64_t Size) {
    auto Found = P.Footprints.find(At.Buffer);
    if (Found == P.Footprints.end()) {
      Found = P.Footprints.try_emplace(std::string(At.Buffer)).first;
      Objects[Found->first] = At.Object;
    }
    Footprint &F = Found->second;
    F.Low = std::min<uint64_t>(F.Low, At.Offset);
    F.High = std::max(F.High, At.Offset + Size);
    F.InputBytes.resize(F.High <= MaxInputBytes ? F.High : 0);
    bool Plain = isa<LoadInst, StoreInst>(I);
    F.Align = std::max(F.Align, Plain ? getLoadStoreAlignment(&I).value() : BuiltinAlign);
    if (Plain)
      F.Types.insert(getLoadStoreType(&I)->getScalarType());
    return F;
  }

  Page *page(uint64_t Object, uint64_t Byte, bool Create) {
    std::pair Key(Object, Byte / PageSize);
    if (auto Found = Pages.find(Key); Found != Pages.end())
      return Found->second.get();
    if (!Create || Pages.size() >= MaxPages)
      return nullptr;
    return (Pages[Key] = std::make_unique<Page>()).get();
  }

  const launch::BoundDispatch &Main;
  size_t MainIndex;
  const Function *Kernel;
  Profile &P;
  bool InMain = true;
  uint64_t Time = 0;
  size_t ThreadValues = 0;
  std::map<interp::ThreadId, const Instruction *> LastBranches;
  decltype(LastBranches)::iterator Running = LastBranches.end();
  DenseSet<const Instruction *> SeenInFocus;
  DenseMap<const Instruction *, BitVector> Visitors; ///< Of a result that is uniform so far.
  DenseMap<std::pair<uint64_t, uint64_t>, std::unique_ptr<Page>> Pages; ///< Each byte's writer.
  std::map<std::string, uint64_t> Objects;
};

} // namespace

uint64_t countThreads(const launch::Dispatch &D) {
  return launch::volume(D.Grid) * launch::volume(D.Block);
}

std::optional<Profile> takeProfile(const Module &M, const launch::Launch &L,
                                   const std::vector<Symptom> &Symptoms,
                                   const interp::Options &Options) {
  Profile P;
  auto Written = find_if(Symptoms, [](const Symptom &S) { return S.Writer.has_value(); });
  if (Written != Symptoms.end())
    P.Focus = *Written->Writer;
  else if (!L.CheckGroups.empty())
    P.Focus.Group = L.CheckGroups.front();
  P.WholeLaunch = launch::volume(L.Main.Grid) == 1 ||
                  (countThreads(L.Main) <= MaxThreads && L.CheckGroups.empty());
  P.Threads = P.WholeLaunch ? countThreads(L.Main) : launch::volume(L.Main.Block);

  launch::BoundLaunch Bound = ir::bind(M, L);
  if (!P.WholeLaunch)
    Bound.CheckGroups = {P.Focus.Group};
  Recorder Watcher(M, Bound, P);
  if (interp::trace(M, Bound, Watcher, Options).Result != Verdict::Ok)
    return std::nullopt;
  Watcher.finish(Symptoms);
  return P;
}

} // namespace culprit::reduce
