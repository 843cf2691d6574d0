// JSON is slow to compile. Headers name the type through this file; only sources that read or build
// JSON include <nlohmann/json.hpp>.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace culprit {

struct Diagnostic;
using Json = nlohmann::ordered_json;

/// Accepts a byte-order mark, UTF-16, comments and trailing commas. Throws an input error that
/// gives `Origin`, the line and the column.
Json parseJson(std::string_view Text, const std::string &Origin);
/// Indented, with lists of scalars kept on few lines. Bytes that are not UTF-8 are replaced.
std::string formatJson(const Json &Value);

Json toJson(const Diagnostic &D);
Diagnostic diagnosticFromJson(const Json &Value);

} // namespace culprit
