#include "core/plan/export/routines.h"

#include <map>

#include "core/plan/export/source.h"
#include "core/plan/steps/indexes.h"

namespace spind::plan {
namespace {

constexpr std::size_t kCallWidth = 84;
// They enclose a parameter in a pattern.  A literal has control characters only as escapes.
constexpr std::string_view kOpen = "\x01";
constexpr std::string_view kClose = "\x02";

struct Argument {
  std::string parameter;
  std::string value;

  [[nodiscard]] std::string blank() const { return subst("%s%s%s", kOpen, parameter, kClose); }
};
using Arguments = std::vector<Argument>;

bool is_in_word(char letter) {
  return is_letter_or_digit(letter) || letter == '_' || static_cast<unsigned char>(letter) > 127;
}

// Only names of one word, which are spelled alike in SQL's quotes and in a literal.
Arguments names_of(const MigratedKey& key) {
  const Binding& binding = key.binding;
  Arguments names;
  const auto add = [&](const char* parameter, const Strings& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::ranges::all_of(values[i], is_in_word)) continue;
      names.push_back({i == 0 ? parameter : subst("%s_%s", parameter, i + 1), values[i]});
    }
  };
  add("schema", {binding.dep.schema});
  add("table", {binding.dep.name});
  add("column", binding.dep_columns());
  add("parent_schema", {binding.ref.schema});
  add("parent", {binding.ref.name});
  add("parent_column", binding.ref_columns());
  for (const Effect& effect : key.plan.effects.value_or(Effects{})) {
    if (effect.table != &binding.dep) continue;
    if (effect.kind == Effect::Kind::kKey) add("key", {effect.name});
    if (effect.kind != Effect::Kind::kIndex) continue;
    add("index", {effect.name});
    add("leftover", {leftover_name(binding.catalog, effect.name)});
  }
  return names;
}

// Passes on the text between each pair of double quotes, with the quotes.
template <typename Rewrite>
std::string with_literals(std::string_view line, Rewrite rewrite) {
  std::string rewritten;
  for (std::size_t start = 0; (start = line.find('"')) != line.npos;) {
    std::size_t end = start + 1;
    while (line[end] != '"') end += line[end] == '\\' ? 2 : 1;
    rewritten += line.substr(0, start);
    rewritten += rewrite(line.substr(start, end + 1 - start));
    line.remove_prefix(end + 1);
  }
  return rewritten += line;
}

std::string with_blanks(std::string_view literal, const Arguments& names) {
  std::string pattern;
  while (!literal.empty()) {
    std::size_t length = std::ranges::find_if_not(literal, is_in_word) - literal.begin();
    if (length == 0) length = literal.starts_with("\\u") ? 6 : literal.starts_with('\\') ? 2 : 1;
    const std::string_view word = literal.substr(0, length);
    const auto name = std::ranges::find(names, word, &Argument::value);
    pattern += name != names.end() ? name->blank() : std::string(word);
    literal.remove_prefix(length);
  }
  return pattern;
}

Strings pattern_of(const Strings& code, const Arguments& names) {
  return spell_each(code, [&](const std::string& line) {
    return with_literals(line, [&](std::string_view text) { return with_blanks(text, names); });
  });
}

bool fits(const Strings& pattern, const Arguments& names, const Strings& code) {
  return std::ranges::equal(pattern, code, [&](std::string line, const std::string& wanted) {
    for (const Argument& name : names) line = replaced(line, name.blank(), name.value);
    return line == wanted;
  });
}

Arguments used_in(const Strings& pattern, Arguments names) {
  const std::string text = join(pattern, "");
  std::erase_if(names, [&](const Argument& name) { return text.find(name.blank()) == text.npos; });
  return names;
}

std::string interpolated(const std::string& line, bool is_python) {
  return with_literals(line, [&](std::string_view literal) {
    if (literal.find(kOpen) == literal.npos) return std::string(literal);
    // A variable will do for a name alone, unless it continues the literal of the line before.
    const std::string_view inner = literal.substr(2, literal.size() - 4);
    if (std::ranges::all_of(inner, is_in_word) && trimmed(line) != literal) {
      return std::string(inner);
    }
    const std::string text =
        is_python ? 'f' + replaced(replaced(literal, "{", "{{"), "}", "}}") : std::string(literal);
    return replaced(replaced(text, kOpen, is_python ? "{" : "#{"), kClose, "}");
  });
}

Strings call_of(const std::string& routine, const Arguments& names, bool is_python) {
  Strings code{routine + '('};
  for (const Argument& name : names) {
    const std::string text = subst(is_python ? "%s=%s," : "%s: %s,", name.parameter,
                                   string_literal(name.value, is_python));
    if (code.size() > 1 && code.back().size() + text.size() < kCallWidth) {
      code.back() += ' ' + text;
    } else {
      code.push_back((is_python ? "    " : "  ") + text);
    }
  }
  code.emplace_back(")");
  return code;
}

// A pattern that more than one key has.
struct Shape {
  Strings pattern;
  std::size_t blanks;
  std::string routine{};
};

// The most general first, since it also fits a key that has one name in two places.
std::vector<Shape> shapes_of(const std::vector<KeyCode>& parts) {
  std::vector<Shape> shapes;
  std::map<Strings, int> times_seen;
  for (const KeyCode& part : parts) {
    const Arguments names = names_of(*part.key);
    const Strings pattern = pattern_of(part.code, names);
    if (++times_seen[pattern] != 2) continue;
    if (const std::size_t blanks = used_in(pattern, names).size())
      shapes.push_back({pattern, blanks});
  }
  std::ranges::stable_sort(shapes, std::greater{}, &Shape::blanks);
  return shapes;
}

}  // namespace

std::vector<Routine> share_code(std::vector<KeyCode>& parts, const char* verb, bool is_python) {
  std::vector<Shape> shapes = shapes_of(parts);
  std::vector<Routine> routines;
  std::map<std::string, int> times_named;
  for (KeyCode& part : parts) {
    const Arguments names = names_of(*part.key);
    const auto shape = std::ranges::find_if(
        shapes, [&](const Shape& each) { return fits(each.pattern, names, part.code); });
    if (shape == shapes.end()) continue;
    const Arguments used = used_in(shape->pattern, names);
    if (shape->routine.empty()) {
      const Strings parameters = spell_each(used, std::mem_fn(&Argument::parameter));
      shape->routine = subst(contains(parameters, "index") ? "%s_key_and_index" : "%s_key", verb);
      if (const int nth = ++times_named[shape->routine]; nth > 1)
        shape->routine += subst("_%s", nth);
      routines.push_back(
          {shape->routine, parameters, spell_each(shape->pattern, [&](const std::string& line) {
             return interpolated(line, is_python);
           })});
    }
    part.code = call_of(shape->routine, used, is_python);
  }
  return routines;
}

}  // namespace spind::plan
