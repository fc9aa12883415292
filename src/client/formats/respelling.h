// The core's messages name SQL's functions, views and arguments, which mean nothing at a shell.
#pragma once

#include <string>
#include <string_view>

namespace spind::client {

// Names commands and options instead.  Whatever is in quotes stays as it is.
std::string respelled(std::string_view message);

// The same in those lines of a script that start with the mark of a comment.
std::string with_respelled_comments(std::string_view script, std::string_view mark);

}  // namespace spind::client
