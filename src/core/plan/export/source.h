// Writing a migration in Ruby or Python.
#pragma once

#include "core/plan/export/operations.h"
#include "core/plan/export/routines.h"

namespace spind::plan {

// In lines of source, each of which holds no line break.
Strings indented(Strings code, std::string_view margin);
std::string as_source(const Strings& code);
// Both languages begin a comment with a hash.
Strings comments(const Strings& remarks);

// A literal that holds just this text, in Python and, without `is_python`, in Ruby.
std::string string_literal(std::string_view text, bool is_python);
std::string list_literal(const Strings& texts, bool is_python);
// A call of one argument, with a literal for each of that's lines.
Strings call_with_text(const std::string& opening, const std::string& sql,
                       const std::string& closing, bool is_python);

// The framework's word for a command, unless it would take one of the names apart.
Command::Call call_for(const Binding& binding, const Command& command);

struct Language {
  bool is_python;
  // The lines for one command.
  Strings (*command)(const Binding& binding, const Command& command);
};

// Each is followed by the blank lines that the language has between definitions.
Strings definitions(const std::vector<Routine>& routines, bool is_python);

// The body of the method that goes up or down, and the routines that it calls.  They also call
// holds and transaction.
struct Method {
  Strings body;
  Strings routines;
};
Method program_up(const Migration& migration, const Language& language);
Method program_down(const Migration& migration, const Language& language);

}  // namespace spind::plan
