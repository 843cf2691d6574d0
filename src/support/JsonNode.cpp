#include "culprit/support/JsonNode.h"

#include "culprit/support/Diagnostic.h"
#include "culprit/support/Text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace culprit {

struct JsonNode::Document {
  Json Value;
  std::string File;
  const char *ErrorKind;
};

JsonNode JsonNode::parse(std::string_view Text, const std::string &File, const char *ErrorKind) {
  auto Parsed = std::make_shared<const Document>(Document{parseJson(Text, File), File, ErrorKind});
  JsonNode Top(Parsed->Value, nullptr, nullptr, 0);
  Top.Root = std::move(Parsed);
  return Top;
}

std::string JsonNode::place() const {
  if (!Parent)
    return Root->File;
  if (!Key)
    return fmt::format("{}[{}]", Parent->place(), Index);
  return Parent->place() + (Parent->Parent ? "." : ": ") + *Key;
}

void JsonNode::fail(const std::string &Cause) const {
  constexpr size_t Longest = 400;
  std::string Place = place();
  if (Place.size() > Longest)
    Place = Place.substr(0, Longest) + "...";
  const JsonNode *Top = this;
  while (Top->Parent)
    Top = Top->Parent;
  throw inputError(Top->Root->ErrorKind, Place + ": " + Cause);
}

void JsonNode::expected(std::string_view What) const {
  std::string Found = isList()     ? "a list of " + std::to_string(Value->size())
                      : isObject() ? "an object"
                      : isString() ? quoteJson(string().substr(0, 60))
                                   : Value->dump();
  fail(fmt::format("expected {}, found {}", What, Found));
}

bool JsonNode::isNull() const { return Value->is_null(); }
bool JsonNode::isString() const { return Value->is_string(); }
bool JsonNode::isList() const { return Value->is_array(); }
bool JsonNode::isObject() const { return Value->is_object(); }

bool JsonNode::boolean() const {
  if (!Value->is_boolean())
    expected("true or false");
  return Value->get<bool>();
}

const std::string &JsonNode::string() const {
  if (!isString())
    expected("a string");
  return Value->get_ref<const std::string &>();
}

std::optional<JsonNode::Number> JsonNode::number() const {
  if (Value->is_boolean())
    return uint64_t(Value->get<bool>());
  if (Value->is_number_unsigned())
    return Value->get<uint64_t>();
  // Only a number with a minus sign is stored as signed.
  if (Value->is_number_integer())
    return Value->get<int64_t>() ? Number(Value->get<int64_t>()) : Number(-0.0);
  if (Value->is_number_float())
    return Value->get<double>();
  return std::nullopt;
}

double JsonNode::real() const {
  if (!Value->is_number())
    expected("a number");
  return Value->get<double>();
}

int64_t JsonNode::integer(int64_t Min, int64_t Max) const {
  if (Value->is_number() && std::trunc(real()) == real() && std::fabs(real()) < 0x1p63)
    if (auto Whole = Value->get<int64_t>(); Min <= Whole && Whole <= Max)
      return Whole;
  expected(Min == INT64_MIN   ? "a whole number"
           : Max == INT64_MAX ? fmt::format("a whole number from {} up", Min)
                              : fmt::format("a whole number from {} to {}", Min, Max));
}

size_t JsonNode::size() const {
  if (!isList())
    expected("a list");
  return Value->size();
}

JsonNode JsonNode::operator[](size_t At) const { return {(*Value)[At], this, nullptr, At}; }

std::vector<JsonNode> JsonNode::items() const & {
  std::vector<JsonNode> Items;
  for (size_t At = 0, Count = size(); At < Count; ++At)
    Items.push_back((*this)[At]);
  return Items;
}

std::vector<JsonNode> JsonNode::members() const {
  if (!isObject())
    expected("an object");
  std::vector<JsonNode> Members;
  for (const auto &[Name, Member] : Value->get_ref<const Json::object_t &>())
    Members.push_back({Member, this, &Name, 0});
  return Members;
}

std::optional<JsonNode> JsonNode::find(std::string_view Name) const {
  for (const JsonNode &Member : members())
    if (Member.key() == Name)
      return Member;
  return std::nullopt;
}

JsonNode JsonNode::get(std::string_view Name) const {
  if (auto Member = find(Name))
    return *Member;
  fail(fmt::format("the key '{}' is missing", Name));
}

void JsonNode::allowKeys(const std::vector<std::string> &Known) const {
  for (const JsonNode &Member : members()) {
    if (std::ranges::find(Known, Member.key()) != Known.end())
      continue;
    std::string Hint = suggestion(Member.key(), Known);
    fail(fmt::format("unknown key '{}'{}", Member.key(),
                     Hint.empty() ? "; the keys here are " + join(Known, ", ") : Hint));
  }
}

std::string quoteJson(const std::string &Text) {
  return Json(Text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace culprit
