// Builds nodes from JavaScript with holes in it. See docs/templates.md.
#pragma once

#include "schema/template/template.hpp"  // IWYU pragma: export
