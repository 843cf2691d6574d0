#include "culprit/support/Bytes.h"

#include "Descriptor.h"
#include "culprit/support/Files.h"
#include "culprit/support/Wire.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace culprit {

Bytes::Bytes(std::string Data) {
  auto Held = std::make_shared<const std::string>(std::move(Data));
  View = *Held;
  Owner = std::move(Held);
}

Bytes Bytes::fromFile(const fs::path &Path) {
  constexpr size_t WorthMapping = size_t(1) << 20;
  std::error_code NotRegular;
  size_t Size = fs::file_size(Path, NotRegular);
  if (NotRegular || Size < WorthMapping)
    return Bytes(readFile(Path));

  Descriptor File(::open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  void *Start = File ? ::mmap(nullptr, Size, PROT_READ, MAP_PRIVATE, File.get(), 0) : MAP_FAILED;
  if (Start == MAP_FAILED)
    throw systemError("cannot read " + Path.string());
  Bytes Mapped;
  Mapped.Owner = std::shared_ptr<void>(Start, [Size](void *P) { ::munmap(P, Size); });
  Mapped.View = {static_cast<const char *>(Start), Size};
  Mapped.IsMapped = true;
  return Mapped;
}

Bytes Bytes::slice(size_t Offset, size_t Size) const {
  Bytes Part = *this;
  Part.View = View.substr(Offset, Size);
  return Part;
}

Bytes Bytes::parked() const {
  constexpr size_t WorthParking = size_t(16) << 20;
  if (IsMapped || size() < WorthParking)
    return *this;
  try {
    // The mapping outlives the file's name.
    TempDir Scratch;
    writeFile(Scratch / "parked", View);
    return fromFile(Scratch / "parked");
  } catch (const Error &) {
    return *this;
  }
}

void Bytes::evict(size_t Offset, size_t Size) const {
  if (!IsMapped)
    return;
  std::string_view Part = View.substr(Offset, Size);
  size_t IntoPage = reinterpret_cast<uintptr_t>(Part.data()) % ::sysconf(_SC_PAGESIZE);
  ::madvise(const_cast<char *>(Part.data()) - IntoPage, Part.size() + IntoPage, MADV_DONTNEED);
}

void fields(WireWriter &Visit, Bytes &Data) { Visit(Data.view()); }

void fields(WireReader &Visit, Bytes &Data) {
  std::string Text;
  Visit(Text);
  Data = Bytes(std::move(Text));
}

} // namespace culprit
