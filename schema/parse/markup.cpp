// Hop's tags. They have rules of their own, so this reads bytes, and hands `${}` and `~{}` back to
// the lexer. Positions are hopc's, which are often a byte off.

#include <fmt/core.h>

#include "schema/base/text.hpp"
#include "schema/parse/reader.hpp"
#include "schema/source/tags.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

class Reader::Markup {
 public:
  explicit Markup(Reader& reader)
      : reader_(reader), tree_(reader.tree_), at_(reader.token_.begin) {}

  Node read() {
    while (skip_declaration()) skip_spaces();
    if (!opens_tag(rest())) reader_.fail(at_, "expected a tag");
    do {
      read_content();
    } while (!open_.empty());
    reader_.resume_at(at_);
    return whole_;
  }

  static bool opens_tag(std::string_view text) {
    return text.starts_with('<') && tags::tag_name_length(text.substr(1)) != 0;
  }

 private:
  struct Element {
    Offset begin;
    std::string name;
    Offset at = 0;
    std::vector<Node> attributes;
    std::vector<Node> nodes;
  };

  std::string_view rest() const { return reader_.source_.substr(at_); }

  void skip_spaces() { at_ += std::min(rest().find_first_not_of(" \t\r\n"), rest().size()); }

  Span pass(TokenKind kind, std::size_t length) {
    const Span span{at_, static_cast<Offset>(at_ + length)};
    reader_.record_->tokens.push_back({.kind = kind, .begin = span.begin, .end = span.end});
    at_ = span.end;
    return span;
  }

  std::size_t length_through(std::string_view closing) const {
    const std::size_t found = rest().find(closing);
    if (found == std::string_view::npos)
      reader_.fail(at_, fmt::format("no `{}` closes this", closing));
    return found + closing.size();
  }

  // Hop drops `<!DOCTYPE html>`, `<?xml ... ?>` and CDATA.
  bool skip_declaration() {
    if ((!rest().starts_with("<!") && !rest().starts_with("<?")) || rest().starts_with("<!--"))
      return false;
    pass(markup, length_through(rest().starts_with("<![CDATA[") ? "]]>" : ">"));
    return true;
  }

  Node text(Class kind, Offset at, Span span, std::string_view value) const {
    if (!is_valid_utf8(value))
      reader_.fail(span.begin, "this text is not UTF-8: save the file as UTF-8");
    return tree_.with_span(tree_.make(kind, at, {{Field::val, reader_.program_.string(value)}}),
                           span);
  }

  void add(Node node) {
    if (open_.empty()) {
      whole_ = node;
    } else {
      open_.back().nodes.push_back(node);
    }
  }

  void read_content() {
    const std::string_view ahead = rest();
    if (ahead.empty()) reader_.fail(open_.back().begin, "this tag is never closed");
    if (tags::opens_escape(ahead)) return add(read_escape());
    if (const std::size_t length = tags::text_length(ahead)) {
      const Span span = pass(markup_text, length);
      return add(text(J2SText, span.begin - 1, span, ahead.substr(0, length)));
    }
    if (ahead.starts_with("<!--")) {
      const std::size_t length =
          std::max(length_through("-->"), std::string_view("<!---->").size());
      if (length > ahead.size()) reader_.fail(at_, "no `-->` closes this");
      const Span span = pass(markup_text, length);
      return add(text(J2STagComment, span.begin, span, ahead.substr(4, length - 7)));
    }
    if (ahead.starts_with("<>") || ahead.starts_with("</>")) reader_.fail_jsx(at_);
    if (ahead.starts_with("</")) return read_closing_tag();
    if (opens_tag(ahead)) return read_opening_tag();
    if (!skip_declaration()) reader_.fail(at_, "a `<` in a tag's text must be written `&lt;`");
  }

  // `${ }` in a tag only marks an expression off from the text.
  Node read_escape() {
    const Offset start = at_;
    const Node node = rest().starts_with('~') ? reader_.read_client_code(start, start + 2, false)
                                              : reader_.read_braced_expression(start);
    at_ = reader_.previous_end_;
    return node;
  }

  void read_opening_tag() {
    const std::size_t length = tags::tag_name_length(rest().substr(1));
    Element element{at_, tags::called(rest().substr(1, length))};
    pass(markup, 1 + length);
    const Offset name_end = at_;
    for (skip_spaces(); !rest().starts_with('>') && !rest().starts_with("/>"); skip_spaces()) {
      element.attributes.push_back(read_attribute());
    }
    element.at = at_ == name_end ? element.begin : at_;
    const bool closes_itself = rest().starts_with('/');
    pass(markup, closes_itself ? 2 : 1);
    if (closes_itself || tags::is_void(element.name)) return add(finish(element, at_));
    if (tags::holds_client_code(element.name, element.attributes)) {
      element.nodes.push_back(reader_.read_client_code(at_ - 2, at_, true));
      at_ = reader_.token_.begin;
      pass(markup, std::string_view("</script>").size());
      return add(finish(element, at_));
    }
    const auto choosy = std::find_if(open_.rbegin(), open_.rend(), [](const Element& each) {
      return tags::is_choosy(each.name);
    });
    if (choosy != open_.rend() && tags::is_ended_by(choosy->name, element.name)) {
      if (choosy != open_.rbegin() || open_.size() == 1) {
        reader_.fail(element.begin, fmt::format("this tag cannot stand in a `{}`", choosy->name));
      }
      close(element.begin);
    }
    if (open_.size() + reader_.depth_ >= kMostSourceNesting) reader_.fail_too_deep();
    open_.push_back(std::move(element));
  }

  void read_closing_tag() {
    const std::size_t length = tags::tag_name_length(rest().substr(2));
    if (!rest().substr(2 + length).starts_with('>'))
      reader_.fail(at_, "this closing tag is malformed");
    const std::string name = tags::called(rest().substr(2, length));
    const Span closing = pass(markup, length + 3);
    if (tags::is_void(name)) return;
    while (open_.back().name != name) {
      if (open_.size() == 1 || !tags::may_stay_open(open_.back().name)) {
        reader_.fail(closing.begin, fmt::format("expected the closing tag of {}",
                                                quoted_excerpt(open_.back().name)));
      }
      close(closing.begin);
    }
    close(closing.end);
  }

  void close(Offset end) {
    const Node node = finish(open_.back(), end);
    open_.pop_back();
    add(node);
  }

  Node finish(const Element& element, Offset end) const {
    Node called;
    for (std::string_view name = element.name; !name.empty();) {
      const std::string_view part = name.substr(0, name.find('.'));
      name.remove_prefix(std::min(part.size() + 1, name.size()));
      called = called ? tree_.make(
                            J2SAccess, element.at,
                            {{Field::obj, called}, {Field::field, tree_.string(element.at, part)}})
                      : tree_.make(J2SUnresolvedRef, element.at, {{Field::id, tree_.symbol(part)}});
    }
    Program& program = reader_.program_;
    return tree_.with_span(tree_.make(J2STag, element.at,
                                      {{Field::tag, called},
                                       {Field::attributes, program.list(element.attributes)},
                                       {Field::nodes, program.list(element.nodes)}}),
                           {element.begin, end});
  }

  Node read_attribute() {
    const Offset start = at_;
    const auto make = [&](Offset at, Value name, Node value) {
      return tree_.with_span(
          tree_.make(J2SAttribute, at, {{Field::name, name}, {Field::val, value}}), {start, at_});
    };
    if (rest().starts_with("${")) {
      const Node value = read_escape();
      // Of an object, Hop takes the first property.
      const Node first = value.is(J2SObjInit) && value.list(Field::inits).size() == 1
                             ? value.children(Field::inits).front()
                             : Node();
      const bool is_named =
          first.kind() == J2SDataPropertyInit && first.child(Field::name).is(J2SString);
      return is_named ? make(Tree::offset_of(first), first.child(Field::name).get(Field::val),
                             first.child(Field::val))
                      : make(Tree::offset_of(value), kFalse, value);
    }
    if (rest().starts_with('{')) reader_.fail_jsx(at_);
    const std::size_t length = tags::attribute_name_length(rest());
    if (length == 0) reader_.fail(at_, "expected an attribute, `>` or `/>`");
    const Value name = reader_.program_.string(rest().substr(0, length));
    const Offset name_end = pass(markup_name, length).end;
    skip_spaces();
    if (!rest().starts_with('=')) return at_ = name_end, make(start - 1, name, {});
    pass(markup, 1);
    skip_spaces();
    const Node value = read_value();
    return make(start - 1, name, value);
  }

  Node read_value() {
    const std::string_view ahead = rest();
    if (tags::opens_escape(ahead)) return read_escape();
    if (ahead.starts_with('{')) reader_.fail_jsx(at_);
    if (!ahead.starts_with('"') && !ahead.starts_with('\'')) {
      const std::size_t length =
          std::min(ahead.find_first_of(" ~$\t\n\r<>(){}[]@!\"'/"), ahead.size());
      if (length == 0) reader_.fail(at_, "expected the attribute's value");
      const Span span = pass(markup_text, length);
      return text(J2SText, span.begin + 1, span, ahead.substr(0, length));
    }
    const char quote = ahead[0];
    if (tags::opens_escape(ahead.substr(1))) {
      pass(markup, 1);
      const Node value = read_escape();
      if (!rest().starts_with(quote)) reader_.fail(at_, "expected the closing quote");
      return pass(markup, 1), value;
    }
    const std::size_t length = tags::quoted_length(ahead.substr(1), quote);
    if (1 + length >= ahead.size()) reader_.fail(at_, "no quote closes this");
    if (ahead[1 + length] != quote)
      reader_.fail(at_ + 1 + length, "`${}` and `~{}` must be an attribute's whole value");
    const Span span = pass(markup_text, length + 2);
    return text(J2SText, span.begin + 1, span, ahead.substr(1, length));
  }

  Reader& reader_;
  const Tree& tree_;
  Offset at_;
  std::vector<Element> open_;
  Node whole_;
};

// At a `<` where an operand belongs. Null if it opens no tag.
Node Reader::read_tag() {
  const std::string_view ahead = source_.substr(token_.begin);
  const bool opens =
      Markup::opens_tag(ahead) || (ahead.starts_with("<!") && !ahead.starts_with("<!--"));
  const bool file_is_jsx = program_.file().ends_with(".jsx") || program_.file().ends_with(".tsx");
  if (ahead.starts_with("<>") || (opens && file_is_jsx)) fail_jsx(token_.begin);
  if (!opens) return {};
  is_hop_ = true;
  return Markup(*this).read();
}

void Reader::fail_jsx(Offset at) const {
  throw Error(422, "unsupported-syntax", "JSX is not supported in source")
      .at(program_.place(Tree::position(at)))
      .hint(
          "Compile it to JavaScript first, with tsc, esbuild or Babel. Hop's tags write `a=${x}`.");
}

}  // namespace hopstage::parse
