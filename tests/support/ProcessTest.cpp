#include "culprit/support/Files.h"
#include "culprit/support/Heartbeat.h"
#include "culprit/support/Wire.h"
#include "culprit/support/WorkerPool.h"

#include <gmock/gmock.h>

#include <csignal>
#include <unistd.h>

using namespace culprit;
using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Command, PassesLargeInputAndKeepsArgumentsAsText) {
  std::string Input(3 << 20, 'x');
  EXPECT_EQ(runCommand({.Arguments = {"cat"}, .Input = Input}).Output, Input);
  EXPECT_EQ(runCommand({{"echo", "$HOME; `x`"}}).Output, "$HOME; `x`\n");
}

TEST(Heartbeat, RepeatsTheInnermostStatusWhileACommandRuns) {
  struct Log : Progress {
    void status(const std::string &Text) override { Lines.push_back(Text); }
    std::vector<std::string> Lines;
  } Said;
  {
    Heartbeat Outer(Said, "judging");
    {
      Heartbeat Inner(Said, "compiling");
      Said.Lines.clear();
      runCommand({{"true"}});
      EXPECT_THAT(Said.Lines,
                  testing::AllOf(testing::Contains("compiling"), testing::Each("compiling")));
    }
    Heartbeat::beat("1 of 2 done");
  }
  Heartbeat::beat();
  EXPECT_EQ(Said.Lines.back(), "judging: 1 of 2 done");
}

TEST(Command, ReportsHowItEnded) {
  ProcessResult Failed =
      runCommand({.Arguments = {"sh", "-c", "echo $WHY >&2; exit 3"}, .Env = {{"WHY", "no"}}});
  EXPECT_EQ(Failed.describe(), "exited with code 3");
  EXPECT_EQ(Failed.Errors, "no\n");
  EXPECT_EQ(runCommand({{"sh", "-c", "kill -SEGV $$"}}).describe(), "was killed by SIGSEGV");
  EXPECT_EQ(runCommand({{"sleep", "1000"}}, {.Time = 30ms}).How, Ending::TimedOut);
  EXPECT_THROW(runCommand({{"no-such-program"}}), Error);
}

TEST(Command, EndsThoughInputIsUnreadOrAGrandchildHoldsThePipes) {
  EXPECT_TRUE(runCommand({.Arguments = {"true"}, .Input = std::string(1 << 20, 'x')}).succeeded());
  EXPECT_EQ(runCommand({{"sh", "-c", "sleep 1000 & echo done"}}).Output, "done\n");
}

TEST(Forked, SeparatesTheResultFromWhatWasPrinted) {
  ProcessResult Result = runForked([] {
    std::puts("noise");
    return "answer";
  });
  EXPECT_EQ(Result.Output, "answer");
  EXPECT_EQ(Result.Errors, "noise\n");
}

TEST(Forked, SurvivesACrashAndPassesErrorsOn) {
  EXPECT_EQ(runForked([]() -> std::string { std::abort(); }).Code, SIGABRT);
  EXPECT_THAT([] { runForked([]() -> std::string { throw inputError("kind", "the cause"); }); },
              testing::ThrowsMessage<Error>("the cause"));
}

TEST(Server, IsLeftAloneByAForkedCopy) {
  auto Echo = std::make_unique<Server>(Command{{"cat"}});
  EXPECT_EQ(runForked([&] {
              bool Sent = Echo->send("stolen");
              Echo.reset();
              return Sent ? "sent" : "refused";
            }).Output,
            "refused");
  ASSERT_TRUE(Echo->send("mine"));
  EXPECT_EQ(Echo->receive(), "mine");
  EXPECT_EQ(Echo->receive(10ms), std::nullopt);
  EXPECT_EQ(Echo->finish().How, Ending::TimedOut);
}

TEST(WorkerPool, KeepsOrderAndReplacesADeadWorker) {
  WorkerPool Pool(2, [](std::string_view Request) {
    if (Request == "die")
      std::abort();
    return std::string(Request) + "!";
  });
  std::vector<WorkerPool::Reply> Replies = Pool.map({"a", "die", "b", "die", "c"});
  EXPECT_EQ(Replies[0].Data + Replies[2].Data + Replies[4].Data, "a!b!c!");
  ASSERT_TRUE(Replies[1].Death);
  EXPECT_EQ(Replies[1].Death->Code, SIGABRT);
  EXPECT_EQ(Pool.next(), std::nullopt);
}

TEST(Files, WriteReplacesWholeFilesAndNamesTheCauseOfAFailure) {
  fs::path Kept;
  {
    TempDir Dir;
    Kept = Dir / "a/b.txt";
    writeFile(Kept, "old");
    writeFile(Kept, "new");
    EXPECT_EQ(readFile(Kept), "new");
    EXPECT_EQ(std::distance(fs::directory_iterator(Dir / "a"), {}), 1);
    EXPECT_THAT([&] { readFile(Kept, 2); },
                testing::ThrowsMessage<Error>(HasSubstr("larger than")));
    EXPECT_THAT([&] { writeFile(Kept / "c", ""); },
                testing::ThrowsMessage<Error>(HasSubstr("b.txt")));
  }
  EXPECT_FALSE(fs::exists(Kept));
}

TEST(Wire, RoundTripsAndRefusesEveryTruncation) {
  using Value = std::map<std::string, std::vector<std::variant<int, std::optional<std::string>>>>;
  Value Sent = {{"a", {1, std::nullopt, "text"}}, {"", {}}};
  std::string Message = encode(Sent);
  EXPECT_EQ(decode<Value>(Message), Sent);
  for (size_t Size = 0; Size < Message.size(); ++Size)
    EXPECT_THROW(decode<Value>(Message.substr(0, Size)), Error);
}
