// What `hopstage site` shares with the coverage report.
#pragma once

#include "stages/highlight/site/site.hpp"

namespace hopstage {

// Shows progress and prints the result. False if a file that was asked for got no page.
bool write_and_report_site(
    const std::string& folder,
    const std::function<highlight::SiteResult(const highlight::SiteHost&)>& write);

}  // namespace hopstage
