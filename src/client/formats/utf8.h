// A SQL_ASCII database can hold any bytes, in its names too.
#pragma once

#include <string>
#include <string_view>

namespace spind::client {

// The bytes of the character that the text starts with; 0 if it starts with none.
std::size_t utf8_length(std::string_view text);

// For JSON, YAML and the like, where a backslash in a string must be doubled.
inline constexpr std::string_view kInStrings = R"(\\)";

// Spells each byte that is no part of a character as in \xE9.
std::string as_valid_utf8(std::string_view bytes, std::string_view backslash = "\\");

// Ends in "..." if it was longer.
std::string shortened(const std::string& text, std::size_t most_characters);

inline bool is_valid_utf8(std::string_view bytes) { return as_valid_utf8(bytes) == bytes; }

}  // namespace spind::client
