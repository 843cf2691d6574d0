# Writes OUTPUT, a source file in which FUNCTION returns the names and bytes of FILES.
set(rows "")
foreach(file IN LISTS FILES)
  get_filename_component(name "${file}" NAME)
  file(SIZE "${file}" size)
  file(READ "${file}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND rows "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"culprit/support/Embedded.h\"
namespace culprit {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static const EmbeddedFile Files[] = {
${rows}  };
  return Files;
}
}
")
