#include "client/host/parse.h"

#include <pg_query.h>

#include <charconv>
#include <deque>

#include "core/model/text.h"

namespace spind::client {
namespace {

namespace workload = app::workload;

constexpr std::size_t kLongestIdentifier = 63;

// Starts after the opening quote, and unescapes in place.  Only ASCII is ever escaped.
std::string_view take_json_string(char*& at) {
  constexpr std::string_view kLetters = "bfnrt";
  char* const start = at;
  char* end = at;
  while (*at != '"') {
    char letter = *at++;
    if (letter == '\\' && *at == 'u') {
      at += std::from_chars(at + 1, at + 5, letter, 16).ptr - at;
    } else if (letter == '\\') {
      const std::size_t place = kLetters.find(letter = *at++);
      if (place != std::string_view::npos) letter = "\b\f\n\r\t"[place];
    }
    *end++ = letter;
  }
  ++at;
  return {start, end};
}

// The library's JSON has no blanks, and is in the encoding of the SQL, which a JSON library would
// refuse.  A node is {"Tag":{fields}}, or just {fields} where only one type can stand.  Numbers are
// left out, as no rule reads one.
workload::SyntaxTree read_parser_json(std::string& json) {
  workload::SyntaxTree tree;
  std::vector<bool> follows_tag;  // for each open bracket
  std::string_view key;
  for (char* at = json.data(); *at != '\0';) {
    const char first = *at++;
    if (first == '"') {
      const std::string_view text = take_json_string(at);
      *at == ':' ? void(key = text) : tree.add_text(key, text);
    } else if (first == '{' || first == '[') {
      follows_tag.push_back(!key.empty() && key[0] >= 'A' && key[0] <= 'Z');
      follows_tag.back() ? tree.set_tag(key) : tree.open(key);
      key = {};
    } else if (first == '}' || first == ']') {
      if (!follows_tag.back()) tree.close();
      follows_tag.pop_back();
    } else if (first == 't') {
      tree.add_text(key, "true");
    } else if (first == ',') {
      key = {};
    }
  }
  return tree;
}

std::size_t take_varint(std::string_view& bytes) {
  std::size_t number = 0;
  for (int shift = 0; !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

struct TokenPlace {
  std::size_t start = 0;
  std::size_t end = 0;
};

// A ScanResult of pg_query.proto is nothing but pairs of varints.
std::vector<TokenPlace> read_scan_result(std::string_view bytes) {
  constexpr std::size_t kToken = 0x12;
  constexpr std::size_t kStart = 0x08;
  constexpr std::size_t kEnd = 0x10;
  std::vector<TokenPlace> tokens;
  while (!bytes.empty()) {
    const std::size_t key = take_varint(bytes);
    const std::size_t value = take_varint(bytes);
    if (key == kToken) tokens.emplace_back();
    if (key == kStart && !tokens.empty()) tokens.back().start = value;
    if (key == kEnd && !tokens.empty()) tokens.back().end = value;
  }
  return tokens;
}

std::string folded_identifier(std::string_view written) {
  const std::string name =
      written.starts_with('"')
          ? model::replaced(written.substr(1, written.size() - 2), "\"\"", "\"")
          : model::lower_case(written);
  return name.substr(0, kLongestIdentifier);
}

template <typename Result>
struct ParserResult {
  ~ParserResult() { release(result); }

  Result result;
  void (*release)(Result);
};

class LibraryParser : public workload::Parser {
 public:
  std::vector<workload::Lexeme> lexemes_of(const std::string& text) override {
    const ParserResult<PgQueryScanResult> scan{pg_query_scan(text.c_str()),
                                               pg_query_free_scan_result};
    if (scan.result.error != nullptr) throw workload::Refused{};
    std::vector<workload::Lexeme> lexemes;
    for (const auto [start, end] :
         read_scan_result({scan.result.pbuf.data, scan.result.pbuf.len})) {
      const std::string_view rest = std::string_view(text).substr(start);
      if (rest.starts_with("--") || rest.starts_with("/*")) continue;
      lexemes.push_back({start, workload::starts_name(&text[start])
                                    ? folded_identifier(rest.substr(0, end - start))
                                    : text.substr(start, 1)});
    }
    return lexemes;
  }

  workload::SyntaxTree parse(const std::string& text) override {
    return read_parser_json(words_.emplace_back(json_of(text)));
  }

 private:
  static std::string json_of(const std::string& text) {
    const ParserResult<PgQueryParseResult> parse{pg_query_parse(text.c_str()),
                                                 pg_query_free_parse_result};
    if (parse.result.error != nullptr) throw workload::Refused{};
    return parse.result.parse_tree;
  }

  std::deque<std::string> words_;
};

}  // namespace

bool parse_code(const workload::Code& code) {
  LibraryParser parser;
  return workload::read_code(code, parser);
}

int parser_version() { return PG_VERSION_NUM; }

}  // namespace spind::client
