// The format of the server's outfuncs.c: "{TAG :field value :field (item item) :field <>}".
#include <utility>

#include "core/app/workload/syntax.h"

namespace spind::app::workload {
namespace {

bool ends_word(char letter) {
  return letter == ' ' || letter == '{' || letter == '}' || letter == '(' || letter == ')' ||
         letter == '\0';
}

std::string_view take_word(char*& at) {
  char* const start = at;
  char* end = at;
  while (!ends_word(*at)) {
    if (*at == '\\' && at[1] != '\0') ++at;
    *end++ = *at++;
  }
  return {start, end};
}

}  // namespace

SyntaxTree read_node_text(std::string& text) {
  SyntaxTree tree;
  std::string brackets = "(";  // those that are open
  std::string_view field;      // if its value comes next, which may itself start with a colon
  for (char* at = text.data(); *at != '\0';) {
    const char first = *at;
    if (first == ' ') {
      ++at;
    } else if (first == '{' || first == '(') {
      brackets += *at++;
      tree.open(std::exchange(field, {}));
      if (first == '{') tree.set_tag(take_word(at));
    } else if (first == '}' || first == ')') {
      ++at;
      tree.close();
      brackets.pop_back();
    } else {
      const std::string_view word = take_word(at);
      const bool is_null = first == '<' && word == "<>";
      if (brackets.back() == '(') {
        tree.add_text({}, is_null ? "" : word);
      } else if (!field.empty()) {
        if (!is_null) tree.add_text(field, word);
        field = {};
      } else if (first == ':') {  // or else it is a byte of a constant
        field = word.substr(1);
      }
    }
  }
  return tree;
}

}  // namespace spind::app::workload
