#pragma once

#include "culprit/support/Json.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace culprit::launch {

/// A JSON value that knows its place in the file, so that every complaint about it can give that.
/// An accessor for the wrong kind of value throws such a complaint. A node must outlive those that
/// were taken from it.
class Node {
public:
  /// As `Arg` holds numbers. "-0" is a double.
  using Number = std::variant<int64_t, uint64_t, double>;

  static Node parse(std::string_view Text, const std::string &File);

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
  Node operator[](size_t Index) const;

  /// The key of this value in its object.
  const std::string &key() const { return *Key; }
  std::vector<Node> members() const;
  std::optional<Node> find(std::string_view Name) const;
  Node get(std::string_view Name) const;
  /// Fails on any other key, and suggests the nearest.
  void allowKeys(const std::vector<std::string> &Known) const;

private:
  struct Document;
  Node(const Json &Value, const Node *Parent, const std::string *Key, size_t Index)
      : Value(&Value), Parent(Parent), Key(Key), Index(Index) {}
  std::string place() const;

  const Json *Value;
  const Node *Parent;
  const std::string *Key;
  size_t Index;
  std::shared_ptr<const Document> Root; ///< Only in the topmost node.
};

/// The text as a JSON string, with its quotes.
std::string quoteJson(const std::string &Text);

} // namespace culprit::launch
