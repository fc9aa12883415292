#include "cli/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace spind::cli {
namespace {

size_t display_width(const std::string& text) {
  static const int utf8 = pg_char_to_encoding("UTF8");
  size_t width = 0;
  for (const char* c = text.c_str(); *c != '\0'; c += PQmblenBounded(c, utf8)) {
    width += std::max(0, PQdsplen(c, utf8));
  }
  return width;
}

bool is_number(const Result& result, int column) {
  constexpr Oid kNumberTypes[] = {20, 21, 23, 700, 701, 1700};  // fixed in pg_type.dat
  for (const Oid type : kNumberTypes) {
    if (PQftype(result.get(), column) == type) return true;
  }
  return false;
}

bool looks_like_formula(std::string_view cell) {
  const bool is_negative_number =
      cell.size() > 1 && cell[0] == '-' && cell.find_first_not_of("0123456789.", 1) == cell.npos;
  if (is_negative_number) return false;
  if (cell.find_first_of("\t\r\n") == 0) return true;
  cell.remove_prefix(std::min(cell.find_first_not_of(" \t\r\n"), cell.size()));
  // Some spreadsheets take the full-width signs too.
  for (const char* sign : {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"}) {
    if (cell.starts_with(sign)) return true;
  }
  return false;
}

// Quotes keep the empty string apart from a null, and a cell whole where ";" separates cells.
std::string csv_cell(std::string cell) {
  if (looks_like_formula(cell)) cell.insert(0, "'");
  if (!cell.empty() && cell.find_first_of(",;\"\t\r\n") == cell.npos) return cell;
  replace_all(cell, "\"", "\"\"");
  return '"' + cell + '"';
}

bool write_and_close(FILE* file, const std::string& text) {
  if (file == nullptr) return false;
  const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && is_written;
}

bool write_file(const std::string& path, const std::string& text) {
  struct stat old = {};
  const bool exists = lstat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_and_close(std::fopen(path.c_str(), "w"), text);
  if (exists && access(path.c_str(), W_OK) != 0) return false;

  const std::string draft = path + ".tmp" + std::to_string(getpid());
  FILE* file = std::fopen(draft.c_str(), "wx");
  if (file == nullptr) return false;
  if (exists) fchmod(fileno(file), old.st_mode);
  if (write_and_close(file, text) && std::rename(draft.c_str(), path.c_str()) == 0) return true;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  return false;
}

}  // namespace

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string replaced;
  size_t done = 0;
  for (size_t at; (at = text.find(from, done)) != text.npos; done = at + from.size()) {
    replaced.append(text, done, at - done).append(to);
  }
  text = replaced.append(text, done);
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t at) { return static_cast<unsigned char>(text[at]); };
    const bool is_c1 = byte(i) == 0xC2 && i + 1 < text.size() && byte(i + 1) < 0xA0;
    if (is_c1) ++i;
    if (is_c1 || byte(i) == 0x7F || (byte(i) < ' ' && kept.find(text[i]) == kept.npos)) {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\x%02X", byte(i));
      shown += escape;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string as_table(const Result& result, int columns) {
  Strings lines(result.rows() + 2);
  for (int column = 0; column < columns; ++column) {
    Strings cells = {PQfname(result.get(), column), ""};
    for (int row = 0; row < result.rows(); ++row) {
      cells.push_back(printable(result.text(row, column)));
    }
    size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, display_width(cell));
    cells[1].assign(width, '-');
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string padding(width - display_width(cells[line]), ' ');
      if (column > 0) lines[line] += "  ";
      lines[line] += is_number(result, column) ? padding + cells[line] : cells[line] + padding;
    }
  }
  std::string table;
  for (const std::string& line : lines) {
    table.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return table;
}

std::string as_csv(const Result& result, int columns) {
  std::string csv;
  for (int row = -1; row < result.rows(); ++row) {
    for (int column = 0; column < columns; ++column) {
      if (column > 0) csv += ',';
      if (row < 0) {
        csv += PQfname(result.get(), column);
      } else if (!PQgetisnull(result.get(), row, column)) {
        csv += csv_cell(result.text(row, column));
      }
    }
    csv += '\n';
  }
  return csv;
}

void write_output(const char* path, const std::string& text) {
  if (path != nullptr && std::strcmp(path, "-") != 0) {
    if (write_file(path, text)) return;
    throw Failure{std::string("could not write file \"") + path + "\": " + std::strerror(errno)};
  }
  const std::string shown = isatty(STDOUT_FILENO) ? printable(text, "\n\t") : text;
  if (std::fputs(shown.c_str(), stdout) == EOF || std::fflush(stdout) != 0) {
    throw Failure{std::string("could not write to standard output: ") + std::strerror(errno)};
  }
}

void say(const char* level, const Failure& what) {
  const auto line = [](const char* kind, const std::string& text, const char* kept) {
    if (!text.empty()) std::fprintf(stderr, "spind: %s: %s\n", kind, printable(text, kept).c_str());
  };
  line(level, what.message, "");
  line("detail", what.detail, "\n");
  line("hint", what.hint, "\n");
}

}  // namespace spind::cli
