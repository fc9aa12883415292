#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace spind::bench {

struct Cents {
  int64_t amount;
};

inline std::string zero_padded(int64_t number, size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width > digits.size() ? width - digits.size() : 0, '0') + digits;
}

// Writes one table to standard output, as a COPY statement with its rows.  Escapes nothing.
class CopyWriter {
 public:
  explicit CopyWriter(const char* table) { std::printf("COPY %s FROM stdin (FREEZE);\n", table); }
  CopyWriter(const CopyWriter&) = delete;
  CopyWriter& operator=(const CopyWriter&) = delete;
  ~CopyWriter() { std::puts("\\."); }

  CopyWriter& operator<<(std::string_view text) {
    row_ += text;
    row_ += '\t';
    return *this;
  }
  CopyWriter& operator<<(int64_t number) { return *this << std::to_string(number); }
  CopyWriter& operator<<(Cents cents) {
    const int64_t amount = std::abs(cents.amount);
    if (cents.amount < 0) row_ += '-';
    return *this << std::to_string(amount / 100) + '.' + zero_padded(amount % 100, 2);
  }

  void end_row() {
    row_.back() = '\n';
    std::fwrite(row_.data(), 1, row_.size(), stdout);
    row_.clear();
  }

 private:
  std::string row_;
};

}  // namespace spind::bench
