// The links and flags of Hop's tags and client code.
#pragma once

#include "schema/links/names.hpp"

namespace hopstage::links {

// `<box>` calls `BOX`, and `<ui.box>` a member of `ui`. Links that variable, if the file has it.
void link_tag(Names& names, Node tag);

class ClientCode {
 public:
  explicit ClientCode(Names& names) : names_(names) {}

  // A `~{ }`, or a `${ }` that leads back to the server.
  void note(Node escape);
  void flag_names();

 private:
  Names& names_;
  std::vector<int> changes_;  // by token: how much deeper in client code it is than the one before
};

}  // namespace hopstage::links
