#include "core/plan/export/source.h"

namespace spind::plan {
namespace {

constexpr std::size_t kCommentWidth = 88;

class Program {
 public:
  Program(const Binding& binding, const Language& language)
      : binding_(binding), language_(language), is_python_(language.is_python) {}

  [[nodiscard]] Strings of(const Operations& operations) const {
    Strings code;
    for (const Operation& operation : operations) {
      const bool is_atomic = !operation.is_concurrent && !operation.test.empty();
      Strings body;
      if (is_atomic) {
        for (const Statement& setting : local_settings(binding_)) {
          append(body, language_.command(binding_, {setting}));
        }
      }
      const bool is_alone = body.empty() && operation.commands.size() == 1;
      for (const Command& each : operation.commands)
        append(body, language_.command(binding_, each));
      if (is_atomic && !is_alone) {
        body = block({is_python_ ? "with transaction():" : "connection.transaction do"}, body);
      }
      append(code, operation.test.empty() ? body : only_if(operation.test, body));
    }
    return code;
  }

  [[nodiscard]] Strings only_if(const std::string& test, const Strings& body,
                                const Strings& otherwise = {}) const {
    Strings code = block(call_with_text(is_python_ ? "if holds(" : "if holds?(", test,
                                        is_python_ ? "):" : ")", is_python_),
                         body);
    if (otherwise.empty()) return code;
    if (!is_python_) code.pop_back();
    append(code, block({is_python_ ? "else:" : "else"}, otherwise));
    return code;
  }

 private:
  [[nodiscard]] Strings block(Strings head, const Strings& body) const {
    append(head, indented(body, is_python_ ? "    " : "  "));
    if (!is_python_) head.emplace_back("end");
    return head;
  }

  const Binding& binding_;
  const Language& language_;
  bool is_python_;
};

Method method_of(std::vector<KeyCode> parts, bool goes_up, bool is_python) {
  Method method;
  method.routines = definitions(share_code(parts, goes_up ? "add" : "drop", is_python), is_python);
  for (const auto& [key, code] : parts) {
    if (!method.body.empty()) method.body.emplace_back();
    append(method.body, comments(goes_up ? key->remarks() : Strings{key->title()}));
    append(method.body, code);
  }
  return method;
}

}  // namespace

Strings indented(Strings code, std::string_view margin) {
  for (std::string& line : code) {
    if (!line.empty()) line.insert(0, margin);
  }
  return code;
}

std::string as_source(const Strings& code) {
  std::string text;
  for (const std::string& line : code) text += line + '\n';
  return text;
}

Strings comments(const Strings& remarks) {
  Strings code;
  for (const std::string& remark : remarks) {
    for (std::string rest = one_line(remark); !rest.empty();) {
      const std::size_t end = rest.size() > kCommentWidth && &remark != remarks.data()
                                  ? rest.rfind(' ', kCommentWidth)
                                  : std::string::npos;
      code.push_back("# " + rest.substr(0, end));
      rest.erase(0, end == std::string::npos ? end : end + 1);
    }
  }
  return code;
}

std::string string_literal(std::string_view text, bool is_python) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code == '\x7f') {
      literal += letter == '\n' ? "\\n" : "\\u" + four_hex_digits(code);
      continue;
    }
    if (letter == '"' || letter == '\\' || (letter == '#' && !is_python)) literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

std::string list_literal(const Strings& texts, bool is_python) {
  const auto literal = [&](const std::string& text) { return string_literal(text, is_python); };
  return subst("[%s]", join(spell_each(texts, literal), ", "));
}

// Both languages join literals that stand side by side.
Strings call_with_text(const std::string& opening, const std::string& sql,
                       const std::string& closing, bool is_python) {
  const std::string text = replaced(sql, kBreak, "\n");
  if (text.find('\n') == std::string::npos) {
    return {opening + string_literal(text, is_python) + closing};
  }
  Strings code{opening};
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
    code.push_back(subst(is_python           ? "    %s"
                         : end < text.size() ? "  %s \\"
                                             : "  %s",
                         string_literal(text.substr(start, end - start), is_python)));
    start = end;
  }
  code.push_back(closing);
  return code;
}

// Active Record and SQLAlchemy split names at dots and quotes.
Command::Call call_for(const Binding& binding, const Command& command) {
  if (command.effect == nullptr) return Command::Call::kNone;
  const Effect& effect = *command.effect;
  Strings names{effect.name, effect.table->schema, effect.table->name, binding.ref.schema,
                binding.ref.name};
  append(names, binding.dep_columns());
  append(names, binding.ref_columns());
  const auto is_plain = [](char letter) {
    return is_letter_or_digit(letter) || static_cast<unsigned char>(letter) > 127 ||
           contains(std::string_view("_- "), letter);
  };
  return std::ranges::all_of(join(names, ""), is_plain) ? command.call : Command::Call::kNone;
}

Strings definitions(const std::vector<Routine>& routines, bool is_python) {
  Strings code;
  for (const Routine& routine : routines) {
    code.push_back(is_python ? subst("def %s(%s):", routine.name, join(routine.parameters, ", "))
                             : subst("def %s(%s:)", routine.name, join(routine.parameters, ":, ")));
    append(code, indented(routine.body, is_python ? "    " : "  "));
    append(code, Strings{is_python ? "" : "end", ""});
  }
  return code;
}

Method program_up(const Migration& migration, const Language& language) {
  std::vector<KeyCode> parts;
  for (const MigratedKey& key : migration.keys) {
    const Program program(key.binding, language);
    Strings body;
    if (key.held_back.empty()) body = program.of(way_up(key, Speaker::kProgram));
    if (const std::string same = has_same_partitions(key); !body.empty() && !same.empty()) {
      body = program.only_if(same, body, program.of(way_up_with_other_partitions(key)));
    }
    parts.push_back({&key, body});
  }
  return method_of(parts, true, language.is_python);
}

Method program_down(const Migration& migration, const Language& language) {
  std::vector<KeyCode> parts;
  for (const MigratedKey* key : migration.to_take_back()) {
    parts.push_back({key, Program(key->binding, language).of(way_down(*key, Speaker::kProgram))});
  }
  return method_of(parts, false, language.is_python);
}

}  // namespace spind::plan
