#include "client/services/record_rows.h"

#include <algorithm>
#include <ctime>

namespace spind::client {

std::string time_as_text(model::Time time) {
  constexpr model::Time kSecond = 1'000'000;
  const std::time_t seconds = time / kSecond;
  std::tm parts = {};
  char whole[32];
  std::strftime(whole, sizeof whole, "%F %T", gmtime_r(&seconds, &parts));
  std::string fraction = '.' + std::to_string(kSecond + time % kSecond).substr(1);
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return whole + fraction + "+00";
}

RecordRows::RecordRows(std::string_view columns) {
  while (!columns.empty()) {
    const std::string_view column = model::trimmed(columns.substr(0, columns.find(',')));
    rows.headings.push_back({std::string(column.substr(0, column.find(' ')))});
    columns.remove_prefix(std::min(columns.find(','), columns.size() - 1) + 1);
  }
}

}  // namespace spind::client
