// The routes of `hopstage serve`.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/http/listener.hpp"
#include "server/service/compiler.hpp"
#include "server/service/log.hpp"
#include "server/service/metrics.hpp"
#include "server/service/runs.hpp"

namespace hopstage {

struct ServiceOptions {
  ListenerOptions listener;
  CompileSettings compile;
  RunLimits runs;
  LogFormat log_format = LogFormat::text;
  std::string replica;       // Starts the id of each run, so that a proxy can find the run again.
  std::string reports_note;  // Tells hopc's user where reports are, in place of the run's URL.
};

class Service : public HttpHandler {
 public:
  Service(const ServiceOptions& options, StageSource& stages);

  std::optional<HttpResponse> answer_at_once(const HttpRequest& request,
                                             const HttpLoad& load) override;
  HttpResponse answer(HttpRequest& request) override;
  void finished(const HttpRequest& request, const HttpResponse& response) override;
  void notice(const std::string& text) override { log_.notice(text); }

 private:
  HttpResponse compile(HttpRequest& request, std::string_view pipeline);
  HttpResponse bridge(const HttpRequest& request, std::string_view pipeline) const;
  bool may_list_runs(const HttpRequest& request) const;
  bool may_read(const HttpRequest& request, const KeptRun& run) const;
  HttpResponse list_runs(const HttpRequest& request) const;
  HttpResponse show_run(const HttpRequest& request, std::string_view path) const;

  std::string token_;
  TokenFilter filter_;
  bool goes_by_user_;  // Neither a token nor a proxy says who may read runs.
  std::string run_prefix_;
  std::string reports_note_;
  Log log_;
  StageSource& stages_;
  Compiler compiler_;
  RunStore runs_;
  // The page compiles as one types, which must not push out what compilers sent.
  RunStore page_runs_;
  Metrics metrics_;
};

}  // namespace hopstage
