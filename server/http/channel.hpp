// One client's socket: reads and writes that call back on the I/O thread.

#pragma once

#include <functional>
#include <span>
#include <string_view>

namespace hopstage {

class Channel {
 public:
  // Gets the number of bytes moved, which is 0 at the end of the stream and after any error.
  using Moved = std::function<void(std::size_t)>;

  virtual ~Channel() = default;

  virtual void read_some(std::span<char> into, Moved done) = 0;
  virtual void write_some(std::string_view first, std::string_view second, Moved done) = 0;
  // Runs `task` soon, in place of a read or write.
  virtual void defer(std::function<void()> task) = 0;
  // Drops what is under way: it touches its bytes no more, and does not call back.
  virtual void interrupt() = 0;
  virtual void end_output() = 0;
  virtual void close() = 0;
  // Runs `task` on the I/O thread. The one call that any thread may make.
  virtual void post(std::function<void()> task) = 0;
  [[nodiscard]] virtual int descriptor() = 0;
};

}  // namespace hopstage
