// One Node process, which serves one script, a request at a time.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "schema/base/buffer.hpp"
#include "stages/user/process/child_process.hpp"
#include "stages/user/process/stage_file.hpp"

namespace hopstage {

class NodeWorker {
 public:
  // What a request watches while it waits for the worker.
  struct Watch {
    const Deadline& deadline;
    Sink output;  // bytes written straight to the worker's descriptors 1 and 2
  };

  // It starts to load the script at once.
  // With a port, it first waits there for a debugger.
  NodeWorker(const std::string& script, std::optional<int> debugger_port);

  // Once the worker has gone, these raise `stage-crashed`.
  void start_job(std::string_view packet, const Watch& watch);
  void send(std::string_view packet, const Watch& watch);
  // Raises `stage-output-too-large` for a packet of more than `limit` bytes.
  void receive(Buffer& packet, std::size_t limit, const Watch& watch);

  // Whether the script has been given the last job. Ask once, when that job has ended in any way.
  bool took_job();

  // Interrupts a script that has hung, and gives the stack trace that Node prints.
  std::string stack_of_hang();

  void depend_on(const std::string& file);
  // False once it has ended, or a file that it loaded has changed.
  bool is_current() const;
  // What it wrote since its last request belongs to no other.
  void discard_output();

  // Lets it finish what a script has left under way, such as writing a file.
  void dismiss();
  void await_exit() const;

 private:
  void wait_for(short event, const Watch& watch);
  void read_exactly(Buffer& packet, std::size_t count, const Watch& watch);
  [[noreturn]] void report_exit(const Watch& watch);

  // The worker reads the channel by blocking, so that a script can ask questions in the middle of
  // a walk. The doorbell lets its event loop run between requests.
  Descriptor doorbell_;
  Descriptor channel_;
  Descriptor output_;
  std::optional<ChildProcess> process_;
  std::int64_t started_ = FileStamp::now();
  std::map<std::string, FileStamp> files_;
};

}  // namespace hopstage
