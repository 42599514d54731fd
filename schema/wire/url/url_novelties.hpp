// The classes and fields of a URL request that no table of ours has. That dialect brings no
// table, so one is made from what the request shows, and the request is read again.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "schema/classes/class_table.hpp"

namespace hopstage::wire {

class Novelties {
 public:
  bool empty() const { return fields_.empty(); }
  // Gives a view of the name that lasts.
  std::string_view add_class(std::string_view name);
  void add_field(std::string_view class_name, std::string_view field_name, bool holds_key);

  std::shared_ptr<const ClassTable> extend(const ClassTable& table) const;

 private:
  // By class, then field: whether it holds a declaration's key.
  std::map<std::string, std::map<std::string, bool, std::less<>>, std::less<>> fields_;
};

}  // namespace hopstage::wire
