// Checks what hopc does not. A test calls verify(program).
#pragma once

#include "schema/graph/verifier.hpp"  // IWYU pragma: export
