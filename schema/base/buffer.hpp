// The bytes of a request or a reply.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hopstage {

// Grows without filling or copying what it can avoid, and always owns kPadding bytes past its
// end, so that readers and writers can move whole vectors without checking each one.
class Buffer {
 public:
  static constexpr std::size_t kPadding = 64;

  Buffer() = default;
  explicit Buffer(std::string_view text) { append(text); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  char* data() { return data_; }
  const char* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data_, size_}; }

  // Zeroes the padding, which is how the readers notice the end.
  std::string_view padded_view();

  // Makes room for `count` more bytes and returns where they go. Follow it with commit.
  char* prepare(std::size_t count) {
    if (capacity_ - size_ <= count) grow(count);
    return data_ + size_;
  }
  void commit(std::size_t count) { size_ += count; }
  void commit_to(const char* end) { size_ = end - data_; }

  void append(std::string_view text) {
    if (text.empty()) return;
    std::memcpy(prepare(text.size()), text.data(), text.size());
    size_ += text.size();
  }
  void append(char byte) {
    *prepare(1) = byte;
    ++size_;
  }
  void append_integer(std::int64_t number);
  // In the order of their places. Each byte moves once.
  struct Insertion {
    std::size_t at;
    std::string text;
  };
  void insert(std::span<const Insertion> insertions);
  void reserve(std::size_t capacity);
  void truncate(std::size_t size) { size_ = size; }

  // From now on, growing while past `limit` bytes raises `reply-too-large`.
  void set_limit(std::size_t limit) { limit_ = limit; }
  // `elsewhere` counts too: bytes of the same reply that are not here.
  void check_limit(std::size_t elsewhere = 0) const;

 private:
  void grow(std::size_t count);
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(limit_, other.limit_);
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t limit_ = SIZE_MAX;
};

}  // namespace hopstage
