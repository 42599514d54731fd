// Coverage as a site of linked source, with counts in the margin.
#pragma once

#include "stages/cover/report/file_coverage.hpp"
#include "stages/highlight/site/site.hpp"

namespace hopstage::cover {

highlight::SiteResult write_html_report(const Coverage& coverage, const std::string& folder,
                                        const highlight::SiteHost& host);

}  // namespace hopstage::cover
