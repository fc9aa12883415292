// Turns results into text, and writes it.  All text is UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "cli/database.h"
#include "cli/failure.h"

namespace spind::cli {

void replace_all(std::string& text, std::string_view from, std::string_view to);

// Spells out control characters, except those in `kept`, so that data cannot drive a terminal.
std::string printable(std::string_view text, std::string_view kept = "");

// The first `columns` columns, aligned under a heading, with numbers to the right.
std::string as_table(const Result& result, int columns);

// The same, as CSV with a header.  A cell that a spreadsheet would evaluate gets a leading
// apostrophe.
std::string as_csv(const Result& result, int columns);

// Writes to standard output if `path` is null or "-".  A file is replaced only by a complete one.
void write_output(const char* path, const std::string& text);

// Prints "spind: LEVEL: message" to standard error, and a line each for a detail and a hint.
void say(const char* level, const Failure& what);

}  // namespace spind::cli
