#include "server/cli/basic_commands.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "server/bridge/bridge.hpp"
#include "server/http/access.hpp"
#include "server/http/memory.hpp"
#include "server/http/memory_budget.hpp"
#include "server/http/worker_pool.hpp"
#include "server/service/json_text.hpp"
#include "server/service/queued_output.hpp"
#include "stages/user/process/child_process.hpp"

namespace hopstage {

namespace {

Error system_failure(std::string code, const std::string& what) {
  return {500, std::move(code), what + ": " + std::generic_category().message(errno)};
}

class AnnouncedService : public Service {
 public:
  AnnouncedService(const ServiceOptions& options, bool made_token, StageSource& stages)
      : Service(options, stages), listener_(options.listener), made_token_(made_token) {}

  void listening(const std::string& url) override {
    std::string text = "hopstage listening on " + url + "\n";
    std::string credentials;
    if (made_token_) {
      text +=
          "Other machines can reach this address, so clients need this token: " + listener_.token +
          "\n";
      credentials = " -u hopc:" + listener_.token;
    } else if (!listener_.token.empty()) {
      credentials = R"( -u "hopc:$HOPSTAGE_TOKEN")";
    }
    const std::optional<BaseUrl> proxy = parse_base_url(listener_.public_url);
    greeting_.write(text + fmt::format("Try it:  echo 'console.log(6 * 7);' | "
                                       "curl{} --data-binary @- {}/hop/js2http\n",
                                       credentials, proxy ? proxy->text() : url));
  }

 private:
  const ListenerOptions& listener_;
  bool made_token_;
  QueuedOutput greeting_{STDOUT_FILENO};  // It may be the pipe of a log that nobody reads.
};

}  // namespace

void print(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw system_failure("cannot-write", "cannot write the output");
  }
}

void write_file(const std::string& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file.write(text.data(), static_cast<std::streamsize>(text.size()));
  file.close();
  if (!file) throw system_failure("cannot-write", "cannot write " + path);
}

Buffer read_input(const std::string& path, std::size_t limit) {
  const int file = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw system_failure("cannot-read", "cannot read " + path);
  const Descriptor owner(file);
  struct stat status {};
  if (fstat(file, &status) != 0) throw system_failure("cannot-read", "cannot read " + path);
  constexpr std::size_t kStep = std::size_t{64} << 10U;
  const auto known_size = static_cast<std::size_t>(status.st_size);
  Buffer body;
  if (known_size <= limit) reserve_for_reading(body, known_size + kStep);
  while (std::max(known_size, body.size()) <= limit) {
    char* const room = body.prepare(kStep);
    const ssize_t size = read(file, room, body.capacity() - body.size());
    if (size < 0) throw system_failure("cannot-read", "cannot read " + path);
    if (size == 0) return body;
    body.commit(size);
  }
  throw Error(413, "body-too-large",
              fmt::format("{} is longer than {} bytes (--max-body)", path, limit));
}

void serve(ServiceOptions options, bool no_token, StageSource& stages) {
  ListenerOptions& listener = options.listener;
  keep_freed_memory(MemoryBudget(listener.limits.memory).kept_for_reuse() /
                    (WorkerPool::kThreadsPerWorker * listener.workers));
  const bool make_token = listener.token.empty() && !no_token && !is_loopback_host(listener.host);
  if (make_token) listener.token = random_name();
  AnnouncedService service(options, make_token, stages);
  serve_http(listener, service);
}

void print_stages(bool as_json, StageSource& stages) {
  const std::shared_ptr<const StageTable> table = stages.current();
  if (as_json) return print(stages_json(*table));
  std::string text;
  for (const Stage& stage : table->stages()) {
    text += fmt::format("{:<12} {}\n", stage.name, stage.summary);
    for (const Option& option : stage.options) {
      text += fmt::format("    ;{}={}  {}", option.name, option.default_value, option.summary);
      if (!option.choices.empty()) text += fmt::format(" ({})", fmt::join(option.choices, ", "));
      text += "\n";
    }
    if (!stage.reports.empty()) {
      text += fmt::format("    reports: {}\n", fmt::join(stage.reports, ", "));
    }
  }
  print(text);
}

void print_bridge(const BridgeOptions& options, StageSource& stages) {
  check_job({.pipeline = options.pipeline}, *stages.current());
  print(bridge_text(options.url, options.pipeline, options.token));
}

}  // namespace hopstage
