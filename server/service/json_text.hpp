// Every JSON document that the server writes about itself.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

class StageTable;
struct KeptRun;
struct LoggedRequest;

std::string server_json(const std::string& base_url, bool needs_token, bool lists_runs);
std::string stages_json(const StageTable& stages);
std::string run_json(const KeptRun& run, const std::string& base_url);
std::string runs_json(const std::vector<std::shared_ptr<const KeptRun>>& runs,
                      const std::string& base_url);
std::string logged_request_json(const LoggedRequest& request);
std::string logged_notice_json(std::string_view text);

}  // namespace hopstage
