#include "client/commands/arguments.h"

#include <cerrno>
#include <cstring>

#include "client/output.h"

namespace spind::client {

Id id_in(const std::string& word) {
  if (const std::optional<Id> id = whole_number<Id>(word)) return *id;
  if (word.ends_with('+')) {
    throw Failure{subst(R"("%s" stands for several suggestions, and this takes one)", word),
                  subst(R"("spind suggest %s" lists them.)", word)};
  }
  throw Failure{'"' + word + "\" is not the id of a suggestion",
                R"("spind suggest" lists them. A database needs -d before it.)"};
}

NamedSide side_at(Service& service, const Options& options, std::size_t place) {
  NamedSide side;
  if (const char* table = options.argument(place)) side.table = service.table(table);
  if (const char* columns = options.argument(place + 1)) side.columns = split_columns(columns);
  return side;
}

std::string text_in(const std::string& path, const Input& input) {
  const bool is_piped = path == "-";
  const std::string name = is_piped ? "standard input" : "file \"" + path + '"';
  const File opened(is_piped ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  FILE* file = is_piped ? stdin : opened.get();
  std::string text = file != nullptr ? read_rest(file, input.most_bytes) : "";
  if (file == nullptr || std::ferror(file) != 0) {
    throw Failure{"could not read " + name + ": " + std::strerror(errno), input.hint_if_unreadable};
  }
  if (text.size() > input.most_bytes) {
    throw Failure{subst("%s is too large for %s", name, input.what),
                  subst("The limit is %s MB.", input.most_bytes >> 20)};
  }
  if (text.find('\0') != text.npos) {
    throw Failure{name + " holds a zero byte", "Save it as text in UTF-8, not in UTF-16."};
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (trimmed(text).empty()) throw Failure{name + " is empty"};
  return text;
}

}  // namespace spind::client
