#pragma once

#include "culprit/support/Json.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace culprit {

/// A JSON value that knows its place in the file, so that every complaint about it can give that.
/// An accessor for the wrong kind of value throws such a complaint. A node must outlive those that
/// were taken from it.
class JsonNode {
public:
  /// An integer is signed only if it is negative. "-0" is a double.
  using Number = std::variant<int64_t, uint64_t, double>;

  /// Complaints about the document are errors of this kind.
  static JsonNode parse(std::string_view Text, const std::string &File, const char *ErrorKind);

  /// Throws an input error: "k.json: buffers.x.values[3]: `Cause`".
  [[noreturn]] void fail(const std::string &Cause) const;
  /// Fails with "expected `What`, found ...".
  [[noreturn]] void expected(std::string_view What) const;

  bool isNull() const;
  bool isString() const;
  bool isList() const;
  bool isObject() const;

  bool boolean() const;
  const std::string &string() const;
  /// Nothing if this is neither a number nor a boolean.
  std::optional<Number> number() const;
  /// A whole number within the bounds.
  int64_t integer(int64_t Min, int64_t Max) const;
  double real() const;

  size_t size() const;
  JsonNode operator[](size_t Index) const;
  std::vector<JsonNode> items() const &;
  std::vector<JsonNode> items() const && = delete;

  /// The key of this value in its object.
  const std::string &key() const { return *Key; }
  std::vector<JsonNode> members() const;
  std::optional<JsonNode> find(std::string_view Name) const;
  JsonNode get(std::string_view Name) const;
  /// Fails on any other key, and suggests the nearest.
  void allowKeys(const std::vector<std::string> &Known) const;

private:
  struct Document;
  JsonNode(const Json &Value, const JsonNode *Parent, const std::string *Key, size_t Index)
      : Value(&Value), Parent(Parent), Key(Key), Index(Index) {}
  std::string place() const;

  const Json *Value;
  const JsonNode *Parent;
  const std::string *Key;
  size_t Index;
  std::shared_ptr<const Document> Root; ///< Only in the topmost node.
};

/// The text as a JSON string, with its quotes.
std::string quoteJson(const std::string &Text);

} // namespace culprit
