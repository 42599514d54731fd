// What a site says of all its files together: the index, and the data for search and for uses.
#pragma once

#include "stages/highlight/site/modules.hpp"

namespace hopstage::highlight {

// By the file's name, why it has no page.
using LeftOut = std::map<std::string, std::string>;

void write_file_list(const Modules& modules, const LeftOut& left_out, Buffer& out);
// Scripts for page.js, which describes both.
void write_search_data(const Modules& modules, Buffer& out);
void write_uses_data(const links::Project& project, Buffer& out);

}  // namespace hopstage::highlight
