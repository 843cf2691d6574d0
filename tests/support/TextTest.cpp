#include "culprit/support/Diagnostic.h"
#include "culprit/support/Json.h"
#include "culprit/support/Process.h"
#include "culprit/support/Random.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

using namespace culprit;
using namespace std::literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Text, Durations) {
  EXPECT_EQ(parseDuration("500ms"), 500ms);
  EXPECT_EQ(parseDuration("1.5m"), 90s);
  EXPECT_EQ(parseDuration("1h30m"), 90min);
  EXPECT_EQ(parseDuration("7"), 7s);
  for (const char *Bad : {"", "s", "-1s", "1x", "1h30", "1..2s"})
    EXPECT_EQ(parseDuration(Bad), std::nullopt) << Bad;
  EXPECT_EQ(formatDuration(1250ms), "1.25s");
  EXPECT_EQ(formatDuration(125s), "2m5s");
}

TEST(Text, Decoding) {
  EXPECT_EQ(decodeText("\xef\xbb\xbfx\r\ny"), "x\ny");
  EXPECT_EQ(decodeText("\xff\xfex\0\xe9\0\x3d\xd8\x00\xde"sv), "xé😀");
  EXPECT_EQ(decodeText("\0x\0y"sv), "xy");
}

TEST(Text, Suggestions) {
  EXPECT_EQ(suggestion("bufers", {"args", "buffers"}), "; did you mean 'buffers'?");
  EXPECT_EQ(suggestion("zebra", {"args", "buffers"}), "");
}

TEST(Text, QuotedCommandsSplitBackHereAndInAShell) {
  std::vector<std::string> Words = {"printf", "%s|",  "a b",  "",
                                    "it's",   "$(x)", "\"\\", "default<O2>"};
  EXPECT_EQ(splitCommand(quoteCommand(Words)), Words);
  EXPECT_EQ(runCommand({{"sh", "-c", quoteCommand(Words)}}).Output,
            "a b||it's|$(x)|\"\\|default<O2>|");
  EXPECT_THROW(splitCommand("ssh 'host"), Error);
}

TEST(Random, IsSplitMix64) { EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdafU); }

TEST(Json, TakesCommentsAndTrailingCommasButLeavesStringsAlone) {
  Json Value = parseJson("{\"a\": [1, 2,], // b\n \"c\": \"/* ,] \\\" //\", /* d */ }", "f");
  EXPECT_EQ(Value.dump(), R"({"a":[1,2],"c":"/* ,] \" //"})");
  EXPECT_EQ(parseJson(formatJson(Value), "f"), Value);
}

TEST(Json, ErrorsGiveThePlace) {
  auto Fails = [](const std::string &Text, const std::string &Message) {
    EXPECT_THAT([&] { parseJson(Text, "f.json"); }, ThrowsMessage<Error>(HasSubstr(Message)));
  };
  Fails("{\n  \"a\": ?}", "f.json:2:8: syntax error");
  Fails(R"({"a": 1, "a": 2})", "f.json:1:10: the key \"a\" is given twice");
  Fails(std::string(100000, '['), "nested more than");
  Fails("[1e999]", "f.json: number overflow");
}
