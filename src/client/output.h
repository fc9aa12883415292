// Reads files, and writes to files and terminals.  Text is UTF-8, unless it is from a SQL_ASCII
// database.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "client/failure.h"

namespace spind::client {

// Spells out control characters, except those in `kept`, so that data cannot drive a terminal,
// and bytes that are not UTF-8.
std::string printable(std::string_view bytes, std::string_view kept = "");

// In quotes, if a shell would need them.
std::string shell_word(const std::string& text);

size_t terminal_width(int descriptor);

// Whether `path` is null or "-".
bool is_standard_output(const char* path);

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

// Stops at the end, at an error, or soon after `enough` bytes.
std::string read_rest(FILE* file, size_t enough = SIZE_MAX);

// A file is replaced only by a complete one.
void write_output(const char* path, const std::string& text);

// Prints "spind: LEVEL: message" to standard error, and a line each for a detail and a hint.
// SQL's functions and views are respelled as commands.
void say(const char* level, const Failure& what);

}  // namespace spind::client
