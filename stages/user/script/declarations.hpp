// TypeScript declarations of the modules `hopc` and `hopc/ast`.
#pragma once

#include <string>

#include "schema/classes/class_table.hpp"

namespace hopstage {

std::string typescript_declarations(Release release = Release::hopc_3_7,
                                    TreeKind tree = TreeKind::written);

}  // namespace hopstage
