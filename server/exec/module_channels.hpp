// Answers the Node processes of one command. `require` cannot wait for a socket, but it can for a
// named pipe, so each thread that asks gets a pair of those, in a private folder.
//
// A client writes a byte to `door`, reads a number N from `tickets`, and then writes requests to
// `N.in` and reads replies from `N.out`. Each starts with its size; all numbers have four bytes,
// low first. A request is a verb, a path and a text, with a zero byte between them.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "stages/user/process/child_process.hpp"

namespace hopstage {

class ModuleChannels {
 public:
  // Runs on many threads at once, and does not throw.
  using Answer = std::function<std::string(std::string_view verb, const std::string& path,
                                           std::string_view text)>;

  ModuleChannels(std::string folder, Answer answer);
  ~ModuleChannels();
  ModuleChannels(const ModuleChannels&) = delete;
  ModuleChannels& operator=(const ModuleChannels&) = delete;

 private:
  Descriptor make_pipe(const std::string& name, int access) const;
  void admit();
  void serve(const Descriptor& requests, const Descriptor& replies) const;
  // False if the client has left, or we are ending.
  bool wait_to_read(const Descriptor& pipe) const;
  bool send(std::string_view bytes, const Descriptor& replies, const Descriptor& requests) const;

  std::string folder_;
  Answer answer_;
  Descriptor door_;
  Descriptor tickets_;
  Descriptor::Ends ending_ = Descriptor::pipe();
  std::thread doorkeeper_;
};

}  // namespace hopstage
