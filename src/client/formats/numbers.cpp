#include "client/formats/numbers.h"

#include <cstdio>

namespace spind::client {
namespace {

// In units of the last place.  It goes by the decimal digits, since 0.29 * 100 is less than 29.
std::int64_t in_units(const std::string& number, int places, bool rounds) {
  char digits[64];
  std::snprintf(digits, sizeof digits, "%.15f", std::stod(number));
  const std::string_view all = digits;
  const std::size_t end = all.find('.') + 1 + places;
  return std::stoll(model::replaced(all.substr(0, end), ".", "")) +
         (rounds && all.at(end) >= '5' ? 1 : 0);
}

std::string with_point(std::int64_t units, std::size_t places) {
  std::string digits = std::to_string(units);
  if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
  return digits.insert(digits.size() - places, ".");
}

}  // namespace

Cell rounded(const Cell& number, int places) {
  return number ? with_point(in_units(*number, places, true), places) : Cell();
}

Cell truncated(const Cell& number, int places) {
  return number ? with_point(in_units(*number, places, false), places) : Cell();
}

Cell as_percentage(const Cell& share) {
  if (!share) return std::nullopt;
  std::string figure = with_point(in_units(*share, 4, false), 2);
  figure.erase(figure.find_last_not_of('0') + 1);
  if (figure.ends_with('.')) figure.pop_back();
  return figure + '%';
}

}  // namespace spind::client
