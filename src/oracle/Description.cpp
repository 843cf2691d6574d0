#include "Description.h"

#include "Table.h"
#include "culprit/interp/FloatNames.h"
#include "culprit/support/Embedded.h"
#include "culprit/support/Files.h"
#include "culprit/support/Json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace culprit {
std::span<const EmbeddedFile> oracleFiles();
} // namespace culprit

namespace culprit::oracle {
namespace {

using Names = std::vector<std::string>;

constexpr int Schema = 1;
const Names CommonPlaceholders = {"cpu", "kernel", "triple", "folder", "llvm"};
const Names StagePlaceholders = {"input", "output"};
const Names RunnerPlaceholders = {"image", "launch", "calls", "inputs", "outputs"};

/// A value and the key that leads to it.
class Field {
public:
  Field(const Json &Value, const std::string &File, std::string Key)
      : Value(Value), File(File), Key(std::move(Key)) {}

  [[noreturn]] void fail(const std::string &Problem) const {
    throw inputError("bad-oracle", Key.empty() ? fmt::format("{}: {}", File, Problem)
                                               : fmt::format("{}: {}: {}", File, Key, Problem));
  }

  std::vector<std::pair<std::string, Field>> members() const {
    expect(Value.is_object(), "an object");
    std::vector<std::pair<std::string, Field>> All;
    for (const auto &Item : Value.items())
      All.emplace_back(Item.key(), *find(Item.key()));
    return All;
  }

  void allowOnly(const Names &Keys) const {
    for (const auto &[Name, Member] : members())
      if (std::ranges::count(Keys, Name) == 0)
        Member.fail("unknown key" + suggestion(Name, Keys));
  }

  std::optional<Field> find(const std::string &Name) const {
    expect(Value.is_object(), "an object");
    if (!Value.contains(Name))
      return std::nullopt;
    return Field(Value.at(Name), File, Key.empty() ? Name : Key + "." + Name);
  }

  Field operator[](const std::string &Name) const {
    auto Found = find(Name);
    if (!Found)
      fail(fmt::format("the key '{}' is missing", Name));
    return *Found;
  }

  std::vector<Field> items() const {
    expect(Value.is_array(), "a list");
    std::vector<Field> All;
    for (const Json &Item : Value)
      All.emplace_back(Item, File, fmt::format("{}[{}]", Key, All.size()));
    return All;
  }

  template <class T> T as() const {
    if constexpr (std::is_same_v<T, std::string>)
      expect(Value.is_string(), "a string");
    else if constexpr (std::is_same_v<T, bool>)
      expect(Value.is_boolean(), "true or false");
    else
      expect(Value.is_number_unsigned(), "a whole number");
    return Value.get<T>();
  }

  /// A string, to which `Check` may object by throwing.
  std::string checked(const std::function<void(const std::string &)> &Check) const {
    auto Text = as<std::string>();
    try {
      Check(Text);
    } catch (const Error &Problem) {
      fail(Problem.what());
    }
    return Text;
  }

  /// Leaves `Into` as it is if there is no such key.
  template <class T> void read(const std::string &Name, T &Into) const {
    if (auto Found = find(Name))
      Into = Found->as<T>();
  }
  template <class T> void read(const std::string &Name, std::vector<T> &Into) const {
    if (auto Found = find(Name))
      for (const Field &Item : Found->items())
        Into.push_back(Item.as<T>());
  }

  /// The row of a table that this string names.
  template <class Row> const Row &choose(std::span<const Row> Table) const {
    auto Name = as<std::string>();
    Names Known;
    for (const Row &Candidate : Table) {
      if (Candidate.Name == Name)
        return Candidate;
      Known.emplace_back(Candidate.Name);
    }
    fail(fmt::format("'{}' is not one of {}", Name, join(Known, ", ")));
  }

private:
  void expect(bool Holds, const char *What) const {
    if (!Holds)
      fail(fmt::format("expected {}, found {}", What,
                       Value.is_structured() ? Value.type_name() : formatJson(Value)));
  }

  const Json &Value;
  const std::string &File;
  std::string Key;
};

void readArguments(const Field &List, Step &Into, const Description &D, const Names &Own) {
  Placeholders Known = D.Variables;
  for (const Names *Group : {&CommonPlaceholders, &Own})
    for (const std::string &Name : *Group)
      Known.emplace(Name, "");
  for (const Field &Item : List.items())
    Into.Arguments.push_back(Item.checked([&](const std::string &Text) { expand(Text, Known); }));
}

void readCommand(const Field &F, Step &Into, const Description &D, const Names &Own) {
  readArguments(F["command"], Into, D, Own);
  if (Into.Arguments.empty())
    F["command"].fail("expected a program and its arguments, found an empty list");
  F.read("crash_codes", Into.CrashCodes);
}

/// A step with a "command" needs no "kind".
template <class Row> const Row &readKind(const Field &F, std::span<const Row> Table) {
  if (F.find("command") && !F.find("kind"))
    return *std::ranges::find(Table, "command", &Row::Name);
  return F["kind"].choose(Table);
}

StageSpec readStage(const Field &F, const Description &D) {
  struct Part {
    std::string_view Name;
    Stage Id;
  };
  static constexpr Part Parts[] = {
      {"passes", Stage::Passes}, {"codegen", Stage::Codegen}, {"driver", Stage::Driver}};

  StageSpec S;
  S.Kind = &readKind(F, stageKinds());
  S.Part = S.Kind->Part;
  S.Output = S.Kind->Output;
  if (S.Kind->Name == "command") {
    F.allowOnly({"kind", "command", "part", "output", "llvm", "crash_codes"});
    readCommand(F, S, D, StagePlaceholders);
    S.Part = F["part"].choose<Part>(Parts).Id;
    S.Output = F["output"].as<std::string>();
    if (auto Major = F.find("llvm"))
      S.Llvm = Major->as<unsigned>();
  } else {
    F.allowOnly({"kind", "flags", "output"});
    if (auto Flags = F.find("flags"))
      readArguments(*Flags, S, D, {});
    F.read("output", S.Output);
  }
  if (S.Output.empty() || S.Output.starts_with('.') || S.Output.find('/') != std::string::npos)
    F["output"].fail("expected the name of a file, with no folder");
  if (!D.Stages.empty() && S.Part < D.Stages.back().Part)
    F.fail(fmt::format("a stage of part '{}' cannot follow one of part '{}'", toString(S.Part),
                       toString(D.Stages.back().Part)));
  return S;
}

RunnerSpec readRunner(const Field &F, const Description &D) {
  RunnerSpec R;
  R.Kind = &readKind(F, executors());
  if (R.Kind->Name == "command") {
    F.allowOnly({"kind", "command", "crash_codes", "gpu"});
    readCommand(F, R, D, RunnerPlaceholders);
    F.read("gpu", R.Gpu);
  } else if (R.Kind->Name == "device") {
    F.allowOnly({"kind", "api"});
    R.Api = F["api"].as<std::string>();
  } else {
    F.allowOnly({"kind"});
  }
  if (!R.Kind->Launch && !D.Stages.empty() && D.Stages.back().Part != Stage::Passes)
    F.fail("the interpreter runs IR, so every stage must be of part 'passes'");
  return R;
}

Description parseDescription(std::string_view Text, const fs::path &Path) {
  std::string File = Path.string();
  Json Document = parseJson(Text, File);
  Field Root(Document, File, "");
  Root.allowOnly({"$schema", "schema", "name", "summary", "targets", "rank", "passes", "cpu",
                  "cpus", "variables", "floats", "stages", "runner", "remedy",
                  "untested_on_hardware"});
  if (auto Version = Root.find("schema"); Version && Version->as<int>() != Schema)
    Version->fail(fmt::format("this release reads only version {}", Schema));

  Description D{.Name = Path.stem().string(), .Folder = fs::absolute(Path).parent_path()};
  Root.read("name", D.Name);
  Root.read("summary", D.Summary);
  Root.read("rank", D.Rank);
  Root.read("passes", D.Passes);
  Root.read("cpu", D.Cpu);
  Root.read("cpus", D.Cpus);
  if (auto Floats = Root.find("floats"))
    for (const Field &Item : Floats->items())
      D.Floats.push_back(Item.checked(interp::checkFloatModelName));
  Root.read("remedy", D.Remedy);
  Root.read("untested_on_hardware", D.UntestedOnHardware);
  if (auto Targets = Root.find("targets"))
    for (const Field &Item : Targets->items())
      D.Targets.push_back(Item.choose(target::allTargets()).Id);
  if (auto Variables = Root.find("variables"))
    for (const auto &[Name, Default] : Variables->members()) {
      for (const Names *Taken : {&CommonPlaceholders, &StagePlaceholders, &RunnerPlaceholders})
        if (std::ranges::count(*Taken, Name))
          Default.fail("this name is that of a built-in placeholder");
      D.Variables[Name] = Default.as<std::string>();
    }
  for (const Field &Item : Root["stages"].items())
    D.Stages.push_back(readStage(Item, D));
  D.Runner = readRunner(Root["runner"], D);
  return D;
}

} // namespace

bool Step::mentions(std::string_view Placeholder) const {
  return std::ranges::any_of(
      Arguments, [&](const std::string &A) { return A.find(Placeholder) != std::string::npos; });
}

bool Description::takes(target::Family Family) const {
  return Targets.empty() || std::ranges::count(Targets, Family);
}

const std::vector<Description> &builtInOracles() {
  static const std::vector<Description> All = [] {
    std::vector<Description> Parsed;
    for (const EmbeddedFile &File : oracleFiles())
      Parsed.push_back(parseDescription(File.Bytes, File.Name));
    std::ranges::sort(Parsed, std::greater(),
                      [](const Description &D) { return std::tie(D.Rank, D.Name); });
    return Parsed;
  }();
  return All;
}

const Description &findOracle(const std::string &Name) {
  Names Known;
  for (const Description &D : builtInOracles()) {
    if (D.Name == Name)
      return D;
    Known.push_back(D.Name);
  }
  static std::map<std::string, Description> Files;
  if (auto Found = Files.find(Name); Found != Files.end())
    return Found->second;
  if (std::error_code Ignored;
      Name.find_first_of("./") == std::string::npos && !fs::is_regular_file(Name, Ignored))
    throw inputError("unknown-oracle",
                     fmt::format("--oracle: '{}' is not a file, nor one of {}{}", Name,
                                 join(Known, ", "), suggestion(Name, Known)));
  return Files.emplace(Name, parseDescription(readFile(Name), Name)).first->second;
}

std::string expand(std::string_view Text, const Placeholders &Values) {
  std::string Result;
  for (size_t At = 0; At < Text.size(); ++At) {
    std::string_view Rest = Text.substr(At);
    if (Rest.starts_with("{{") || Rest.starts_with("}}")) {
      Result += Text[At++];
    } else if (size_t End = Rest.find('}'); Rest[0] == '{' && End != std::string_view::npos) {
      std::string Name(Rest.substr(1, End - 1));
      if (!Values.contains(Name)) {
        Names Known;
        for (const auto &Entry : Values)
          Known.push_back(Entry.first);
        throw inputError("bad-oracle", fmt::format("unknown placeholder {{{}}}{}", Name,
                                                   suggestion(Name, Known)));
      }
      Result += Values.at(Name);
      At += End;
    } else {
      Result += Rest[0];
    }
  }
  return Result;
}

} // namespace culprit::oracle
