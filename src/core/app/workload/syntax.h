// A syntax tree of no particular parser.  Tags and fields have the names of the server's structs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace spind::app::workload {

// A node with named fields, a list, or a piece of text.  All that is below it follows it in memory,
// so building, searching and freeing a tree need no recursion.
class Syntax {
 public:
  using Parts = std::vector<std::reference_wrapper<const Syntax>>;

  Syntax(const Syntax&) = delete;
  Syntax(Syntax&&) = default;

  // What is missing has no tag, text or parts.
  [[nodiscard]] static const Syntax& missing();
  [[nodiscard]] bool exists() const { return size_ > 0; }
  // In nodes, with all that are below.
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] bool is(std::string_view tag) const { return !is_text_ && word_ == tag; }
  [[nodiscard]] std::string_view text() const { return is_text_ ? word_ : ""; }
  [[nodiscard]] bool is_true() const { return text() == "true"; }
  [[nodiscard]] std::int64_t number() const;

  const Syntax& operator[](std::string_view field) const;
  [[nodiscard]] Parts parts() const;
  // Counted from the first part, or from the last.
  [[nodiscard]] const Syntax& first(std::size_t skipped = 0) const;
  [[nodiscard]] const Syntax& last(std::size_t skipped = 0) const;
  // The outermost nodes that the test picks, which may be just this one.
  [[nodiscard]] Parts outermost(const std::function<bool(const Syntax&)>& test) const;

 private:
  friend class SyntaxTree;
  Syntax() = default;

  std::string_view field_;
  std::string_view word_;  // the tag or the text
  std::uint32_t size_ = 0;
  bool is_text_ = false;
};

// Is built in the order of reading.  The words that it is given must outlive it.
class SyntaxTree {
 public:
  // The items of a list have no field.
  void open(std::string_view field);
  void set_tag(std::string_view tag);
  void add_text(std::string_view field, std::string_view text);
  void close();

  [[nodiscard]] const Syntax& root() const;

 private:
  Syntax& innermost();

  std::vector<Syntax> nodes_;
  std::vector<std::size_t> open_;
};

// Reads a pg_node_tree of any server version.  The text is unescaped in place.
SyntaxTree read_node_text(std::string& text);

}  // namespace spind::app::workload
