#include "core/app/workload/code.h"

#include <algorithm>

namespace spind::app::workload {
namespace {

// In lexemes.  The grammar reads "1 + 1 + ..." in a loop, but libpg_query then prints the tree by
// recursion, and does not watch its stack.
constexpr std::size_t kLongestChain = 20'000;

// Each level of a tree takes a lexeme that is not next in a list, and of parentheses that stand
// side by side only the deepest matters.
bool may_be_too_deep(const std::string& text, Parser& parser) {
  struct Chain {
    std::size_t own = 0;
    std::size_t inner = 0;
  };
  std::vector<Chain> open(1);
  bool follows_comma = false;
  for (const Lexeme& lexeme : parser.lexemes_of(text)) {
    const char first = text[lexeme.start];
    if (first == ')' && open.size() > 1) {
      const std::size_t length = open.back().own + open.back().inner;
      open.pop_back();
      open.back().inner = std::max(open.back().inner, length);
    } else if (first == ';' && open.size() == 1) {
      open.back() = {};
    } else if (first != ',' && !follows_comma) {
      ++open.back().own;
    }
    if (open.back().own + open.back().inner > kLongestChain) return true;
    if (first == '(') open.emplace_back();
    follows_comma = first == ',';
  }
  return false;
}

// pg_stat_statements puts parameters even where only a string can stand, as in "interval $1".
std::string with_constants(const std::string& text, Parser& parser) {
  std::string changed;
  std::size_t copied = 0;
  for (const Lexeme& lexeme : parser.lexemes_of(text)) {
    const std::size_t end =
        std::min(text.find_first_not_of("0123456789", lexeme.start + 1), text.size());
    if (text[lexeme.start] != '$' || end == lexeme.start + 1) continue;
    changed.append(text, copied, lexeme.start - copied).append(" '0' ");
    copied = end;
  }
  return changed.append(text, copied);
}

SyntaxTree parsed(const std::string& text, Parser& parser) {
  if (text.size() > kLongestChain && may_be_too_deep(text, parser)) throw Unreadable{};
  try {
    return parser.parse(text);
  } catch (const Refused&) {
    return parser.parse(with_constants(text, parser));
  }
}

}  // namespace

bool starts_name(const char* lexeme) {
  const auto first = static_cast<unsigned char>(*lexeme);
  const bool is_letter = (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
  return first == '"' || first == '_' || first >= 0x80 ||
         (is_letter && lexeme[1] != '\'' && lexeme[1] != '&');
}

Fields read_sql(const std::string& text, const Code& code, Parser& parser) {
  const SyntaxTree tree = parsed(text, parser);
  Fields columns;
  for (const Syntax& raw : tree.root()["stmts"].parts())
    columns = read_statement(raw["stmt"], code);
  return columns;
}

bool read_code(const Code& code, Parser& parser) {
  try {
    if (code.language == Code::Language::kPlpgsql) return read_plpgsql(code, parser);
    read_sql(code.text, code, parser);
  } catch (const Refused&) {
    return false;
  } catch (const Unreadable&) {
    // What came before still counts.
  }
  return true;
}

}  // namespace spind::app::workload
