// What a file takes from other files and offers to them: ES modules, and CommonJS as people and
// compilers write it.
#pragma once

#include "schema/links/terms.hpp"

namespace hopstage::links {

class ModuleFacts {
 public:
  ModuleFacts(Names& names, Facts& facts, Terms& terms);

  void read_import(Node statement);
  void read_export_list(Node statement);
  void read_default_export(Node statement);
  void read_exported(Node declaration);
  // `module.exports = value` and `exports = value`.
  void read_whole_export(Node target, TermId value);
  // `__exportStar(require("m"), exports)` and its like.
  void read_reexport(Node call);
  // True for `require("m")`, `await import("m")` and their members.
  bool is_foreign(TermId term) const;

  // After the walk.
  void finish();

 private:
  TermId source_of(Node statement);
  TermId taken_from(TermId module, Node entry, TokenId token);
  void add_export(std::string_view name, TokenId token, TermId value);

  Names& names_;
  Facts& facts_;
  Terms& terms_;
  TermId namespace_;
  std::size_t whole_exports_ = 0;
};

}  // namespace hopstage::links
