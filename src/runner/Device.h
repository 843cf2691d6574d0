// What the runner asks of a driver. A new kind of device is one file and a row in Worker.cpp.
#pragma once

#include "culprit/launch/RunnerClient.h"
#include "culprit/support/Diagnostic.h"

#include <span>

namespace culprit::runner {

class Memory;
using Status = launch::RunResult::Status;

/// What the worker is doing, which decides its time limit and whose fault its death is.
enum class Phase : uint8_t { Preparing, Compiling, Running, Reading };

/// Ends a job with something other than `Finished`.
struct Failure : std::exception {
  Failure(Status How, std::string Message, std::string Log = {})
      : How(How), Message(std::move(Message)), Log(std::move(Log)) {}
  const char *what() const noexcept override { return Message.c_str(); }

  Status How;
  std::string Message;
  std::string Log;
};

/// What a device is opened with.
struct Session {
  launch::DeviceChoice Choice;
  std::filesystem::path Scratch; ///< Removed when this process has ended.
  /// Tells the supervisor. It allocates nothing, so a signal handler may call it.
  std::function<void(Phase)> Enter;

  std::string setting(const std::string &Name) const;
  /// The positions of the names that the setting selects, by number or by part of the name; all of
  /// them if it is not set. Throws an unsupported error that lists the names if it selects none.
  std::vector<size_t> select(const std::string &Setting,
                             const std::vector<std::string> &Names) const;
};

/// A variable of the loaded image.
struct Global {
  uint64_t Address = 0;
  uint64_t Size = 0;
};

/// A driver with one loaded image and one allocation, the arena, which holds every buffer. All
/// calls wait until the device has done the work, and throw `Failure`.
class Device {
public:
  virtual ~Device() = default;

  virtual launch::DeviceInfo describe() = 0;

  /// Compiles the image and finds the kernels that the job names.
  virtual void load(const launch::Job &J) = 0;
  /// Releases what the last job made, even if it failed. False if the driver is no longer usable.
  virtual bool unload() = 0;

  /// Makes the arena, aligned to at least 256 bytes.
  virtual void allocate(uint64_t Size) = 0;
  /// The arena's address as a kernel sees it.
  virtual uint64_t address() = 0;
  virtual void write(uint64_t Offset, std::string_view Data) = 0;
  virtual void read(uint64_t Offset, std::span<char> Into) = 0;

  /// The other two are called only with what this one returned.
  virtual Global findGlobal(const std::string &Name);
  virtual void writeGlobal(const Global & /*G*/, std::string_view /*Data*/) {}
  virtual void readGlobal(const Global & /*G*/, std::span<char> /*Into*/) {}

  virtual void launch(const launch::BoundDispatch &D, const Memory &Buffers) = 0;
};

/// Each throws an unsupported error that says what is missing.
std::unique_ptr<Device> openCuda(const Session &S);
std::unique_ptr<Device> openHip(const Session &S);
std::unique_ptr<Device> openMetal(const Session &S);
std::unique_ptr<Device> openOpencl(const Session &S);

/// Throws `Unsupported` if the launch asks for more of `What` than the device has.
void checkLimit(std::string_view What, uint64_t Wanted, uint64_t Limit);
bool mentionsAny(std::string_view Text, std::initializer_list<std::string_view> Phrases);

/// A vendor's library, which stays loaded until the process ends.
class Library {
public:
  /// Converts to any pointer to a function.
  struct Symbol {
    void *Address;
    template <class Function> operator Function *() const {
      return reinterpret_cast<Function *>(Address);
    }
  };

  /// Loads the "library" setting, or else the first of `Files` that is there.
  Library(const Session &S, const std::string &What, std::vector<std::string> Files);
  /// Null if the library lacks it.
  Symbol find(const char *Name) const;
  Symbol operator[](const char *Name) const;

private:
  void *Handle = nullptr;
  std::string File;
};

} // namespace culprit::runner
