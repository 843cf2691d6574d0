// An OpenCL layer: the loader puts the libraries in OPENCL_LAYERS between a program and its driver,
// however the program found the loader. Each hook here passes its call on and takes a note.
#include "OpenclObjects.h"

#include <algorithm>

namespace culprit::capture::cl {
namespace {

using References = std::unordered_map<Object, unsigned> Objects::*;

/// The hook of a function that makes an object, which `Note` then records.
template <class Original, auto Note> struct Maker;
template <unsigned Place, class... Types, auto Note>
struct Maker<const Function<Place, Object(Types...)>, Note> {
  static Object hook(Types... Arguments) {
    Object Made = Function<Place, Object(Types...)>()(Arguments...);
    if (Made)
      withObjects([&](Objects &All) { Note(All, Made); });
    return Made;
  }
};

void newBuffer(Objects &All, Object Made) { All.Buffers[Made] = 1; }
void newQueue(Objects &All, Object Made) { All.Queues[Made] = 1; }
void newKernel(Objects &All, Object Made) { All.Kernels[Made] = {}; }
void newProgram(Objects &All, Object Made) { All.Programs[Made] = {}; }
void newUserEvent(Objects &All, Object Made) { All.UnsetEvents.insert(Made); }

template <const auto &Original, References Counts, int Change> int changeCount(Object Handle) {
  withObjects([&](Objects &All) {
    auto Found = (All.*Counts).find(Handle);
    if (Found == (All.*Counts).end())
      return;
    Found->second += Change;
    if (Found->second == 0)
      (All.*Counts).erase(Found);
  });
  return Original(Handle);
}

Object keepBinary(Object Made, const void *Data, size_t Size) {
  if (Made)
    withObjects([&](Objects &All) {
      std::string_view Binary(static_cast<const char *>(Data), Size);
      bool Portable = Binary.starts_with("\x03\x02\x23\x07") || Binary.starts_with("BC\xC0\xDE");
      All.Programs[Made] = {std::string(Portable ? Binary : "")};
    });
  return Made;
}

Object createFromIl(Object Context, const void *Il, size_t Size, int *Code) {
  return keepBinary(CreateProgramWithIL(Context, Il, Size, Code), Il, Size);
}

Object createFromBinary(Object Context, uint32_t Count, const Object *Devices, const size_t *Sizes,
                        const char **Binaries, int *Statuses, int *Code) {
  Object Made = CreateProgramWithBinary(Context, Count, Devices, Sizes, Binaries, Statuses, Code);
  return Made ? keepBinary(Made, Binaries[0], Count == 1 ? Sizes[0] : 0) : nullptr;
}

int specialize(Object Program, uint32_t Id, size_t Size, const void *Value) {
  withObjects([&](Objects &All) { All.Programs[Program].Specialized = true; });
  return SetProgramSpecializationConstant(Program, Id, Size, Value);
}

int createKernels(Object Program, uint32_t Room, Object *Kernels, uint32_t *Count) {
  uint32_t Own = 0;
  Count = Count ? Count : &Own;
  int Code = CreateKernelsInProgram(Program, Room, Kernels, Count);
  if (Code == 0 && Kernels)
    withObjects([&](Objects &All) {
      for (uint32_t I = 0; I < *Count; ++I)
        newKernel(All, Kernels[I]);
    });
  return Code;
}

Object cloneKernel(Object Original, int *Code) {
  Object Made = CloneKernel(Original, Code);
  if (Made)
    withObjects([&](Objects &All) { All.Kernels[Made] = Kernel(All.Kernels[Original]); });
  return Made;
}

void keepArgument(Object Handle, uint32_t Index, Argument::Kind How, const void *Value,
                  size_t Size) {
  withObjects([&](Objects &All) {
    Kernel &K = All.Kernels[Handle];
    if (K.Skipped)
      return;
    K.Arguments.resize(std::max<size_t>(K.Arguments.size(), Index + 1));
    K.Arguments[Index] = {How, Value ? std::string(static_cast<const char *>(Value), Size) : "",
                          Size};
  });
}

int setArgument(Object Kernel, uint32_t Index, size_t Size, const void *Value) {
  int Code = SetKernelArg(Kernel, Index, Size, Value);
  if (Code == 0)
    keepArgument(Kernel, Index, Value ? Argument::Kind::Value : Argument::Kind::Local, Value, Size);
  return Code;
}

int setSvmArgument(Object Kernel, uint32_t Index, const void *Pointer) {
  int Code = SetKernelArgSVMPointer(Kernel, Index, Pointer);
  if (Code == 0)
    keepArgument(Kernel, Index, Argument::Kind::Svm, static_cast<const void *>(&Pointer),
                 sizeof(Pointer));
  return Code;
}

void *allocateSvm(Object Context, uint64_t Flags, size_t Size, uint32_t Alignment) {
  void *Made = SVMAlloc(Context, Flags, Size, Alignment);
  if (Made)
    withObjects([&](Objects &All) { All.SvmSizes[reinterpret_cast<uintptr_t>(Made)] = Size; });
  return Made;
}

void forgetSvm(void *Pointer) {
  withObjects([&](Objects &All) { All.SvmSizes.erase(reinterpret_cast<uintptr_t>(Pointer)); });
}

void freeSvm(Object Context, void *Pointer) {
  forgetSvm(Pointer);
  SVMFree(Context, Pointer);
}

int enqueueFreeSvm(Object Queue, uint32_t Count, void **Pointers, SvmFreeCallback Callback,
                   void *User, uint32_t WaitCount, const Object *WaitFor, Object *Event) {
  if (Pointers && !Callback)
    std::for_each(Pointers, Pointers + Count, forgetSvm);
  return EnqueueSVMFree(Queue, Count, Pointers, Callback, User, WaitCount, WaitFor, Event);
}

int setUserEvent(Object Event, int Status) {
  int Code = SetUserEventStatus(Event, Status);
  if (Code == 0)
    withObjects([&](Objects &All) { All.UnsetEvents.erase(Event); });
  return Code;
}

int setEventCallback(Object Event, int Status, EventCallback Callback, void *User) {
  using Target = std::pair<EventCallback, void *>;
  auto *Wrapped = Callback ? new (std::nothrow) Target(Callback, User) : nullptr;
  if (!Wrapped)
    return SetEventCallback(Event, Status, Callback, User);
  auto Relay = [](Object Done, int Reached, void *Data) {
    std::unique_ptr<Target> Own(static_cast<Target *>(Data));
    bool Outer = InCallback;
    InCallback = true;
    Own->first(Done, Reached, Own->second);
    InCallback = Outer;
  };
  int Code = SetEventCallback(Event, Status, Relay, Wrapped);
  if (Code != 0)
    delete Wrapped;
  return Code;
}

Entry Ours[TableSize];

template <class Original> void hook(Original, typename Original::Pointer Replacement) {
  if (Next[Original::Index])
    Ours[Original::Index] = reinterpret_cast<Entry>(Replacement);
}

template <auto Note, class... Originals> void hookMakers(Originals... All) {
  (hook(All, Maker<const Originals, Note>::hook), ...);
}

void installHooks() {
  hookMakers<newBuffer>(CreateBuffer, CreateSubBuffer, CreateBufferWithProperties);
  hook(RetainMemObject, changeCount<RetainMemObject, &Objects::Buffers, 1>);
  hook(ReleaseMemObject, changeCount<ReleaseMemObject, &Objects::Buffers, -1>);
  hook(SVMAlloc, allocateSvm);
  hook(SVMFree, freeSvm);
  hook(EnqueueSVMFree, enqueueFreeSvm);

  hookMakers<newQueue>(CreateCommandQueue, CreateCommandQueueWithProperties);
  hook(RetainCommandQueue, changeCount<RetainCommandQueue, &Objects::Queues, 1>);
  hook(ReleaseCommandQueue, changeCount<ReleaseCommandQueue, &Objects::Queues, -1>);
  hookMakers<newUserEvent>(CreateUserEvent);
  hook(SetUserEventStatus, setUserEvent);
  hook(SetEventCallback, setEventCallback);

  hookMakers<newProgram>(CreateProgramWithSource, LinkProgram);
  hook(CreateProgramWithIL, createFromIl);
  hook(CreateProgramWithBinary, createFromBinary);
  hook(SetProgramSpecializationConstant, specialize);

  hookMakers<newKernel>(CreateKernel);
  hook(CreateKernelsInProgram, createKernels);
  hook(CloneKernel, cloneKernel);
  hook(SetKernelArg, setArgument);
  hook(SetKernelArgSVMPointer, setSvmArgument);
  hook(EnqueueNDRangeKernel, enqueueKernel);
  hook(EnqueueTask, enqueueTask);
}

} // namespace

CULPRIT_EXPORT int clGetLayerInfo(uint32_t Name, size_t Room, void *Value, size_t *Size) {
  constexpr uint32_t Version = 100;
  constexpr char Title[] = "culprit capture";
  size_t Needed = Name == LayerName ? sizeof(Title) : sizeof(Version);
  if ((Name != LayerApiVersion && Name != LayerName) || (Value && Room < Needed))
    return InvalidValue;
  if (Value)
    std::memcpy(Value, Name == LayerName ? static_cast<const void *>(Title) : &Version, Needed);
  if (Size)
    *Size = Needed;
  return 0;
}

CULPRIT_EXPORT int clInitLayer(uint32_t Count, const Entry *Target, uint32_t *OurCount,
                               const Entry **OurTable) {
  // A second loader in the process would have us pass its calls on to the first.
  if (!Target || !OurCount || !OurTable || Count <= EnqueueTask.Index || Next[EnqueueTask.Index])
    return InvalidValue;
  *OurCount = std::min(Count, TableSize);
  std::copy_n(Target, *OurCount, Next);
  std::copy_n(Target, *OurCount, Ours);
  installHooks();
  *OurTable = Ours;
  return 0;
}

} // namespace culprit::capture::cl
