// `noalias` on a parameter: while the call lasts, bytes that are written are reached either only
// through pointers based on it, or only through others.
//
// The parameter's pointer gets an object id of its own, which stands for the real object, so that
// what is based on it can be told. That is costly, and is done only where a second way to the
// object is in sight: another parameter, or the name of a variable. Each thread is checked by
// itself.
#include "memory/Access.h"

using namespace llvm;

namespace culprit::interp {

void Access::promiseNoAlias(Value &Pointer, const Argument &Parameter, size_t Depth) {
  uint32_t Id = Mem.real(Pointer.Object);
  if (Mem[Id].Id != Id || !Mem[Id].Writable)
    return;
  Pointer.Object = Mem.view(Pointer.Object, Parameter);
  Self->Promises.push_back({Id, Pointer.Object, Depth, DenseMap<uint64_t, uint8_t>()});
  ++Mem[Id].Watchers;
  Mem[Id].updateQuickPaths();
}

void Access::endPromises(size_t Depth) {
  for (; !Self->Promises.empty() && Self->Promises.back().Depth >= Depth;
       Self->Promises.pop_back()) {
    Object &O = Mem[Self->Promises.back().Real];
    --O.Watchers;
    O.updateQuickPaths();
  }
}

void Access::checkPromises(Place At, uint32_t Through, uint64_t Bytes, bool IsWrite) {
  constexpr uint8_t Based = 1, Unrelated = 2, Written = 4;
  // What a pointer made from an integer is based on is not known.
  if (!Through)
    return;
  for (NoAlias &Promise : Self->Promises) {
    if (Promise.Real != At.In->Id)
      continue;
    uint32_t Id = Through;
    while (Id && Id != Promise.View)
      Id = Mem[Id].ViewOf;
    for (uint64_t I = 0; I < Bytes; ++I) {
      uint8_t &Uses = Promise.Uses[At.Offset + I];
      Uses |= (Id ? Based : Unrelated) | (IsWrite ? Written : 0);
      if (Uses == (Based | Unrelated | Written))
        C.invalid("noalias-violation",
                  "a byte of " + describe(*At.In) +
                      " is written, and is reached both through the noalias parameter " +
                      describe(Mem[Promise.View]) + " and through another pointer");
    }
  }
}

} // namespace culprit::interp
