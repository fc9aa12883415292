// What the words of a command line stand for.
#pragma once

#include <string>

#include "client/services/service.h"

namespace spind::client {

Id id_in(const std::string& word);

// A table and its columns, from that argument on.  Either may be missing.
NamedSide side_at(Service& service, const Options& options, std::size_t place);

// The text of a file, or of standard input for "-", without any byte order mark.
struct Input {
  const char* what;  // such as "an example"
  std::size_t most_bytes;
  const char* hint_if_unreadable;
};
std::string text_in(const std::string& path, const Input& input);

}  // namespace spind::client
