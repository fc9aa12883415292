#include "client/formats/utf8.h"

#include <algorithm>
#include <vector>

#include <cstdio>

namespace spind::client {

// The ranges are those of RFC 3629.
std::size_t utf8_length(std::string_view text) {
  const auto is_in = [&](std::size_t at, unsigned least, unsigned most) {
    const unsigned byte = at < text.size() ? static_cast<unsigned char>(text[at]) : 0x100;
    return byte >= least && byte <= most;
  };
  if (is_in(0, 0, 0x7F)) return 1;
  if (!is_in(0, 0xC2, 0xF4)) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (std::size_t at = 1; at < length; ++at) {
    if (!is_in(at, 0x80, 0xBF)) return 0;
  }
  const bool is_overlong =
      (lead == 0xE0 && is_in(1, 0, 0x9F)) || (lead == 0xF0 && is_in(1, 0, 0x8F));
  const bool is_surrogate = lead == 0xED && is_in(1, 0xA0, 0xBF);
  const bool is_too_high = lead == 0xF4 && is_in(1, 0x90, 0xBF);
  return is_overlong || is_surrogate || is_too_high ? 0 : length;
}

std::string as_valid_utf8(std::string_view bytes, std::string_view backslash) {
  std::string valid;
  while (!bytes.empty()) {
    const std::size_t length = utf8_length(bytes);
    if (length > 0) {
      valid += bytes.substr(0, length);
    } else {
      char escape[4];
      std::snprintf(escape, sizeof escape, "x%02X", static_cast<unsigned char>(bytes[0]));
      valid.append(backslash).append(escape);
    }
    bytes.remove_prefix(length > 0 ? length : 1);
  }
  return valid;
}

std::string shortened(const std::string& text, std::size_t most_characters) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size();) {
    starts.push_back(at);
    at += std::max<std::size_t>(1, utf8_length(std::string_view(text).substr(at)));
  }
  return starts.size() > most_characters ? text.substr(0, starts[most_characters - 3]) + "..."
                                         : text;
}

}  // namespace spind::client
