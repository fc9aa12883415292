#include "client/formats/respelling.h"

#include <cctype>
#include <optional>

#include "core/model/text.h"

namespace spind::client {
namespace {

struct Respelling {
  std::string_view sql;    // "#" stands for a number, "*" for a choice, and "@" for literals
  std::string_view shell;  // "%1" stands for the first of those, and "%2" for the second
};

// The first that fits is taken.  Each has a blank or a bracket, so none fits a name without quotes.
constexpr Respelling kRespellings[] = {
    {"Run spind_discover", R"(Run "spind discover")"},
    {"run spind_discover", R"(run "spind discover")"},
    {"needs spind_discover", R"(needs "spind discover")"},
    {"Call spind_discover", R"(Run "spind discover")"},
    {"see spind_fk_suggestions and spind_inds",
     R"(see "spind suggest" and "spind list dependencies")"},
    {"see spind_inds", R"(see "spind list dependencies")"},
    {"spind_inds keeps", "The run keeps"},
    {"spind_skipped lists", R"("spind list skipped" lists)"},
    {"spind_fk_suggestions lists", R"("spind suggest" lists)"},
    {"first in spind_fk_suggestions", R"(first in "spind suggest")"},
    {"spind_accept or spind_declare", R"("spind accept" or "spind declare")"},
    {"which spind_check can", R"(which "spind check" can)"},
    {"spind_orphans(#)", R"("spind orphans %1")"},
    {"spind_orphans(#, all_rows => true)", R"("spind orphans %1 --all-rows")"},
    {"spind_ddl(#)", R"("spind ddl %1")"},
    {"spind_ddl(#, on_delete => '*')", R"("spind ddl %1 --on-delete=%2")"},
    {"that spind_ddl gives", R"(that "spind ddl" gives)"},
    {"spind_fix_sql(#, ...)", R"("spind fix %1 STRATEGY")"},
    {"spind_undo_sql(#)", R"("spind undo %1")"},
    {"Lets spind_undo_sql", R"(Lets "spind undo")"},
    {"call spind_recount(#)", R"(run "spind recount %1")"},
    {"spind_index('schema')", R"("spind index SCHEMA")"},
    {"spind_index(@)", R"("spind index %1")"},
    {"an array: ARRAY[@].", "each as an argument of its own: %1."},
    {"tables => ARRAY[@]::regclass[]", "--table=%1"},
    {"search => '*'", "--search=%1"},
    {"max_arity => #", "--max-arity=%1"},
    {"max_arity must", "--max-arity must"},
    {"nested => true", "--nested"},
    {"deferred => true", "--deferred"},
    {"on_delete => '*'", "--on-delete=%1"},
    {"on_delete and deferred", "--on-delete and --deferred"},
    {"an on_delete", "an --on-delete"},
    {"for on_delete:", "for --on-delete:"},
    {R"(named in "tables")", "named with --table"},
    {"Pass NULL to", "Leave out the option to"},
};

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
         (letter & 0x80) != 0;
}

// If the text starts with the phrase, takes that from it.
std::optional<std::string> take_phrase(std::string_view& text, const Respelling& phrase) {
  std::string_view rest = text;
  model::Strings values;
  for (const char wanted : phrase.sql) {
    std::size_t length = rest.starts_with(wanted) ? 1 : 0;
    if (wanted == '#' || wanted == '*') {
      const char* letters = wanted == '#' ? "0123456789" : "abcdefghijklmnopqrstuvwxyz_ ";
      length = std::min(rest.find_first_not_of(letters), rest.size());
      values.push_back(model::replaced(rest.substr(0, length), " ", "-"));
    } else if (wanted == '@' && rest.starts_with('\'')) {
      length = std::min(rest.find_first_of(")]"), rest.size());
      values.emplace_back(rest.substr(0, length));
    }
    if (length == 0) return std::nullopt;
    rest.remove_prefix(length);
  }
  if (is_in_name(phrase.sql.back()) && !rest.empty() && is_in_name(rest[0])) return std::nullopt;
  text = rest;
  values.resize(2);
  return model::subst(phrase.shell, values[0], values[1]);
}

std::optional<std::string> take_any_phrase(std::string_view& text) {
  for (const Respelling& phrase : kRespellings) {
    if (auto shell = take_phrase(text, phrase)) return shell;
  }
  return std::nullopt;
}

// An apostrophe after a word opens nothing, unless the word is the E of E'\n'.
bool opens_quotes(std::string_view before, char letter) {
  if (before.ends_with('E')) before.remove_suffix(1);
  return letter == '"' || (letter == '\'' && (before.empty() || !is_in_name(before.back())));
}

}  // namespace

std::string respelled(std::string_view message) { return with_respelled_comments(message, ""); }

std::string with_respelled_comments(std::string_view script, std::string_view mark) {
  std::string done;
  bool is_comment = false;
  while (!script.empty()) {
    if (done.empty() || done.back() == '\n') is_comment = script.starts_with(mark);
    const bool starts_word = done.empty() || done.back() == ' ' || done.back() == '\n';
    if (const auto shell = is_comment && starts_word ? take_any_phrase(script) : std::nullopt) {
      done += *shell;
      continue;
    }
    const std::size_t last = opens_quotes(done, script[0]) ? script.find(script[0], 1) : 0;
    const std::size_t length = last == std::string_view::npos ? 1 : last + 1;
    done += script.substr(0, length);
    script.remove_prefix(length);
  }
  return done;
}

}  // namespace spind::client
