// What --reports and --keep-failures write.
//
// A file is named `NAME-HASH.ENDING`. NAME is the source file's, cut down to harmless characters.
// HASH stands for the request and its pipeline, so two programs of one name get two files, and
// compiling one program again adds none. Only the owner can read it.

#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "server/service/token_filter.hpp"
#include "stages/pipeline/pipeline.hpp"

namespace hopstage {

// A reader sees the whole file or none of it. Throws `Error`.
void write_atomically(const std::string& folder, const std::string& name, std::string_view text,
                      mode_t mode);

// Makes the folder if need be, and gives its absolute path. Throws `Error`, naming `flag`.
std::string prepare_folder(const std::string& folder, std::string_view flag);

void save_reports(const std::string& folder, const Outcome& outcome, std::string_view request,
                  const Job& job, const TokenFilter& filter);

// Saves a request that failed, and gives the command that replays it.
std::string save_failure(const std::string& folder, std::string_view file, Buffer& body,
                         const Job& job, const std::string& stages_folder);

}  // namespace hopstage
