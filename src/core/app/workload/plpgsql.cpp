// Cuts the queries and conditions out of a PL/pgSQL body.  Compiling it would look up its types,
// and needs the function's own search_path.
#include <algorithm>

#include "core/app/workload/code.h"

namespace spind::app::workload {
namespace {

class Body {
 public:
  Body(const Code& code, Parser& parser)
      : code_(code), parser_(parser), lexemes_(parser.lexemes_of(code.text)) {}

  bool read() {
    for (std::size_t at = 0; at < lexemes_.size(); ++at) {
      const bool is_condition = is(at, {"if", "elsif", "elseif", "while"}) &&
                                is(at - 1, {";", ">", "begin", "then", "else", "loop"});
      const bool is_query = is(at, {"select", "perform", "insert", "update", "delete", "merge"}) ||
                            (is(at, {"with"}) && !is(at + 1, {"time"}));
      if (is_condition || is_query) at = read_piece(at, is_condition);
    }
    return !is_any_refused_;
  }

 private:
  using Names = std::vector<std::string_view>;

  // False beyond either end.
  [[nodiscard]] bool is(std::size_t at, std::initializer_list<std::string_view> words) const {
    return at < lexemes_.size() && code_.text[lexemes_[at].start] != '"' &&
           std::ranges::count(words, lexemes_[at].word) > 0;
  }

  [[nodiscard]] std::string text(std::size_t from, std::size_t to) const {
    const auto start = [&](std::size_t at) {
      return at < lexemes_.size() ? lexemes_[at].start : code_.text.size();
    };
    return code_.text.substr(start(from), start(to) - start(from));
  }

  // Reads "a, b.c", and returns what follows.  A field of a record gets no name.
  std::size_t read_targets(std::size_t at, Names& names) const {
    for (; at < lexemes_.size(); ++at) {
      names.push_back(is(at + 1, {"."}) ? std::string_view() : lexemes_[at].word);
      for (++at; is(at, {"."});) at += 2;
      if (!is(at, {","})) break;
    }
    return at;
  }

  // Those of "FOR a, b IN query".
  [[nodiscard]] Names loop_variables(std::size_t query) const {
    std::size_t at = query - (is(query - 1, {"("}) ? 2 : 1);
    Names names;
    if (!is(at, {"in"})) return names;
    for (at -= 2; is(at, {","});) at -= 2;
    if (is(at, {"for"})) read_targets(at + 1, names);
    return names;
  }

  // Returns where the piece ends.
  std::size_t read_piece(std::size_t start, bool is_condition) {
    Names targets = loop_variables(start);
    const bool needs_select = is_condition || is(start, {"perform"});
    std::string sql = needs_select ? "SELECT " : "";
    std::size_t copied = needs_select ? start + 1 : start;
    std::size_t at = copied;
    for (int depth = 0; at < lexemes_.size() && !is(at, {";"});) {
      if (depth == 0 && (is(at, {")", "loop"}) || (is_condition && is(at, {"then"})))) break;
      if (depth == 0 && is(at, {"into"}) && !is(at - 1, {"insert", "merge"})) {
        sql += text(copied, at) + ' ';
        copied = at = read_targets(at + (is(at + 1, {"strict"}) ? 2 : 1), targets);
        continue;
      }
      depth += is(at, {"("}) ? 1 : is(at, {")"}) ? -1 : 0;
      ++at;
    }
    Fields row;
    try {
      row = read_sql(sql + text(copied, at), code_, parser_);
    } catch (const Refused&) {
      is_any_refused_ = true;
    } catch (const Unreadable&) {
      // The other pieces still count.
    }
    assign(targets, row);
    return at;
  }

  void assign(const Names& targets, const Fields& row) {
    if (targets.size() == 1) return code_.variables.assign(targets[0], row);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      code_.variables.assign(targets[i], {row.size() == targets.size() ? row[i] : Field{}});
    }
  }

  const Code& code_;
  Parser& parser_;
  std::vector<Lexeme> lexemes_;
  bool is_any_refused_ = false;
};

}  // namespace

bool read_plpgsql(const Code& code, Parser& parser) { return Body(code, parser).read(); }

}  // namespace spind::app::workload
