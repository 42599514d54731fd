# Puts the JavaScript, HTML, CSS and data files of the source folders into the binary.
set(patterns)
foreach(folder schema stages server)
  foreach(extension js mjs cjs ts css html svg json hop)
    list(APPEND patterns ${PROJECT_SOURCE_DIR}/${folder}/*.${extension})
  endforeach()
endforeach()
file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})

# The pages' editor comes from the system, and is named as if it were among them.
find_path(CODEMIRROR_FOLDER codemirror.js PATHS /usr/share/javascript/codemirror/lib REQUIRED)
list(APPEND files ${CODEMIRROR_FOLDER}/codemirror.js ${CODEMIRROR_FOLDER}/codemirror.css)

set(blobs "")
set(rows "")
foreach(file ${files})
  string(REPLACE ${CODEMIRROR_FOLDER} ${PROJECT_SOURCE_DIR}/server/page/shared name ${file})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${name})
  string(MAKE_C_IDENTIFIER "hopstage_${name}" label)
  string(APPEND blobs
    "asm(R\"asm(.pushsection .rodata\n${label}: .incbin \"${file}\"\n${label}_end: .zero 64\n.popsection)asm\");\n"
    "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${label}[], ${label}_end[];\n")
  string(APPEND rows "    {\"${name}\", {${label}, ${label}_end}},\n")
endforeach()

file(CONFIGURE OUTPUT ${generated}/embedded_files.cpp @ONLY CONTENT [[
#include "schema/base/embedded.hpp"

@blobs@
std::span<const hopstage::EmbeddedFile> hopstage::embedded_files() {
  static const EmbeddedFile files[] = {
@rows@  };
  return files;
}
]])
set_source_files_properties(${generated}/embedded_files.cpp PROPERTIES OBJECT_DEPENDS "${files}")
