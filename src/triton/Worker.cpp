#include "Worker.h"

#include "culprit/capture/Capture.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/Module.h"
#include "culprit/toolchain/Find.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace culprit::triton {
namespace {

constexpr unsigned BuildSeconds = 300;
constexpr size_t MostRemembered = 32;
constexpr const char *ScratchBuffer = "global_scratch";

launch::Arg readParameter(const Json &Described, const llvm::Argument &Parameter) {
  if (Described.contains("bits") && !Parameter.getType()->isPointerTy()) {
    llvm::APInt Bits(64, Described["bits"].get<std::string>(), 16);
    unsigned Width = Parameter.getType()->getPrimitiveSizeInBits();
    return {launch::Arg::Bits{llvm::toString(Bits.zextOrTrunc(Width), 16, /*Signed=*/false)}};
  }
  if (Described.value("buffer", "").empty())
    return {};
  return {launch::Arg::Address{Described["buffer"], Described.at("offset")}};
}

/// Each release, and each set of passes, has its own parameters and its own need of memory.
ir::Case codeOf(const Json &Answer, const Case &C, const std::string &Gpu) {
  ir::Case Code =
      ir::makeCase(Answer.at("ir"), "", {.Target = Gpu.starts_with("gfx") ? "amdgpu" : "nvptx"});
  ir::OwnedModule M = ir::parse(Code.Ir);
  const llvm::Function &Kernel = ir::findKernel(*M, "");
  Code.Name = C.Spec.at("kernel");
  Code.Notes.clear();
  Code.HasLaunch = true;
  Code.Launch.Buffers = C.Buffers;
  launch::Dispatch &Main = Code.Launch.Main = {
      Kernel.getName().str(), C.grid(), {Answer.at("threads"), 1, 1}, Answer.at("shared")};
  if (Answer.at("parameters").size() > Kernel.arg_size())
    throw unsupportedError("triton-failed", "this Triton passes its arguments in an unknown way");
  for (const Json &Parameter : Answer["parameters"])
    Main.Args.push_back(readParameter(Parameter, *Kernel.getArg(Main.Args.size())));
  if (uint64_t Size = Answer.at("scratch").get<uint64_t>() * launch::volume(Main.Grid)) {
    Code.Launch.Buffers.push_back(
        {ScratchBuffer, launch::ElementType::U8, Bytes(std::string(Size, 0))});
    Main.Args.push_back({launch::Arg::Address{ScratchBuffer}});
  }
  Main.Args.resize(Kernel.arg_size());
  return Code;
}

} // namespace

PassCrash::PassCrash(const std::string &Version, std::string Pass, std::string Message)
    : Error(unsupportedError("triton-failed",
                             fmt::format("Triton {} crashed in {}: {}", Version, Pass, Message))),
      Pass(std::move(Pass)), Message(std::move(Message)) {}

Worker::Worker(const fs::path &Python) {
  capture::unpackPython(Scratch.path());
  Process.emplace(Command{{Python.string(), "-B", "-m", "culprit.triton_worker", Scratch.path()},
                          {{"OPENBLAS_NUM_THREADS", "1"}, {"OMP_NUM_THREADS", "1"}},
                          "",
                          Scratch.path()});
  Json Greeting = receive();
  if (Greeting.contains("error"))
    throw unsupportedError("no-triton",
                           fmt::format("{} has no Triton that culprit can drive: {}",
                                       Python.string(), Greeting["error"].get<std::string>()));
  Version = Greeting.at("version");
}

Json Worker::receive() {
  std::optional<std::string> Reply = Process->receive();
  if (!Reply) {
    ProcessResult Ended = Process->finish();
    throw Error(Verdict::Unsupported,
                {"triton-failed", "Python " + Ended.describe(), {{"log", Ended.Errors}}});
  }
  return parseJson(*Reply, "Python's answer");
}

Json Worker::ask(const Json &Request) {
  Process->send(Request.dump(-1, ' ', false, Json::error_handler_t::replace));
  Json Answer = receive();
  if (!Answer.contains("error"))
    return Answer;
  std::string Message = Answer["error"], Pass = Answer.value("crashed_pass", "");
  if (Pass.empty())
    throw unsupportedError("triton-failed", fmt::format("Triton {} failed: {}", Version, Message));
  throw PassCrash(Version, Pass, Message);
}

Build Worker::build(const Case &C, const BuildOptions &Options) {
  constexpr std::array Variations = {"as-written", "marked", "no-hints"};
  std::string Gpu = Options.Gpu.empty() ? C.gpu() : Options.Gpu;
  Json Request{{"do", "build"},
               {"case", C.Spec},
               {"gpu", Gpu},
               {"passes", Options.Passes ? Json(*Options.Passes) : Json()},
               {"variation", Variations.at(static_cast<size_t>(Options.Source))},
               {"ordered", Options.Ordered},
               {"link", Options.Links},
               {"optimize", Options.Optimizes},
               {"show_last", Options.ShowsLast},
               {"seconds", BuildSeconds}};
  Request["case"].erase("grid");
  if (Built.size() > MostRemembered)
    Built.clear();
  Json &Answer = Built[formatJson(Request)];
  if (Answer.is_null())
    Answer = ask(Request);
  Json Last = Answer.value("last", Json::object());
  return {codeOf(Answer, C, Gpu), Answer.at("passes"), Last.value("name", ""),
          Last.value("before", ""), Last.value("after", "")};
}

launch::RunResult Worker::interpret(const Case &C, Duration Limit) {
  TempDir Folder;
  Json Files = Json::object(), Pointers = Json::array();
  for (const launch::Buffer &B : C.Buffers) {
    fs::path File = fs::absolute(Folder / std::to_string(Files.size()));
    writeFile(File, B.Data.view());
    Files[B.Name] = File;
    for (const launch::Pointer &Held : B.Pointers)
      Pointers.push_back({B.Name, Held.At, Held.Buffer, Held.Offset});
  }
  ask({{"do", "interpret"},
       {"case", C.Spec},
       {"buffers", Files},
       {"pointers", Pointers},
       {"seconds", std::chrono::ceil<std::chrono::seconds>(Limit).count()}});
  launch::RunResult Run;
  for (const auto &[Name, File] : Files.items())
    Run.Outputs.push_back({Name, Bytes(readFile(File.get<std::string>()))});
  return Run;
}

Edited Worker::edit(const Case &C, const std::string &Kind, size_t Begin, size_t End) {
  Json Answer =
      ask({{"do", "edit"}, {"case", C.Spec}, {"kind", Kind}, {"begin", Begin}, {"end", End}});
  Edited E{Answer.at("count"), std::nullopt, Answer};
  if (Answer.contains("case")) {
    E.Result = {Answer["case"], C.Buffers};
    E.Result->dropUnusedBuffers();
  }
  return E;
}

fs::path findPython(const std::string &Release) {
  if (Release.empty() || toolchain::isVersion(Release)) {
    std::optional<toolchain::Fetched> Newest = toolchain::findFetched("triton", Release);
    if (auto Other = toolchain::findFetched("triton-pytorch", Release);
        Other && (!Newest || llvm::StringRef(Other->Version).compare_numeric(Newest->Version) > 0))
      Newest = Other;
    if (Newest)
      return fs::absolute(Newest->Prefix / "bin/python");
    if (!Release.empty())
      throw Error(Verdict::Unsupported, {"no-triton",
                                         "Triton " + Release + " is not installed",
                                         {{"try", toolchain::fetchCommand("triton", Release)}}});
  }
  fs::path Named = Release.empty() ? "python3" : Release;
  if (std::optional<fs::path> Python =
          findProgram(fs::is_directory(Named) ? Named / "bin/python" : Named))
    return fs::absolute(*Python);
  throw unsupportedError("no-triton",
                         fmt::format("'{}' is no version and no Python", Named.string()));
}

fs::path findPython(const Case &C, const std::string &Release) {
  std::string Own = C.Spec.at("version");
  if (!Release.empty() && Release != Own)
    return findPython(Release);
  std::optional<fs::path> Python = findProgram(C.Spec.at("python"));
  return Python ? fs::absolute(*Python) : findPython(Own.substr(0, Own.find('+')));
}

} // namespace culprit::triton
