#include "server/service/runs.hpp"

#include <utility>

namespace hopstage {

namespace {

std::size_t footprint(const std::optional<Place>& place) {
  return place ? place->file.size() + place->excerpt.size() : 0;
}

std::size_t footprint(const KeptRun& run) {
  std::size_t bytes = sizeof(KeptRun) + run.pipeline.size() + run.emit.size() +
                      run.outcome.file.size() + run.request.capacity();
  for (const Report& report : run.outcome.reports) bytes += sizeof(Report) + report.held_bytes;
  for (const Message& message : run.outcome.messages) {
    bytes += sizeof(Message) + message.text.size() + footprint(message.place);
  }
  if (run.error) {
    bytes += run.error->message.size() + run.error->advice.size() + footprint(run.error->place);
  }
  return bytes;
}

}  // namespace

void RunStore::keep(const std::shared_ptr<KeptRun>& run) {
  // A request can be sent again, so it goes before the reports do.
  if (footprint(*run) > limits_.bytes) run->request = Buffer();
  const std::size_t bytes = footprint(*run);
  if (bytes > limits_.bytes) return;

  std::vector<Entry> evicted;  // Freed once the lock is released.
  const std::lock_guard lock(mutex_);
  entries_.push_back({run, bytes});
  bytes_ += bytes;
  while (bytes_ > limits_.bytes || entries_.size() > limits_.count) {
    bytes_ -= entries_.front().bytes;
    evicted.push_back(std::move(entries_.front()));
    entries_.pop_front();
  }
}

std::shared_ptr<const KeptRun> RunStore::find(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.run->id == id) return entry.run;
  }
  return nullptr;
}

std::vector<std::shared_ptr<const KeptRun>> RunStore::newest_first() const {
  std::vector<std::shared_ptr<const KeptRun>> runs;
  const std::lock_guard lock(mutex_);
  runs.reserve(entries_.size());
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry)
    runs.push_back(entry->run);
  return runs;
}

std::size_t RunStore::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace hopstage
