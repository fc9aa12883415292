#include "client/output.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "client/formats/respelling.h"
#include "client/formats/utf8.h"
#include "core/model/text.h"

namespace spind::client {
namespace {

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

std::string printable(std::string_view bytes, std::string_view kept) {
  const std::string text = as_valid_utf8(bytes);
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

std::string shell_word(const std::string& text) {
  const bool is_plain = text.find_first_of(" \t\n'\"\\$`&|;<>()*?[]{}!#~") == std::string::npos;
  return is_plain ? text : '\'' + model::replaced(text, "'", R"('\'')") + '\'';
}

size_t terminal_width(int descriptor) {
  winsize size = {};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool is_standard_output(const char* path) { return path == nullptr || std::strcmp(path, "-") == 0; }

std::string read_rest(FILE* file, size_t enough) {
  std::string text;
  char block[8192];
  for (size_t size = 1; size > 0 && text.size() <= enough; text.append(block, size)) {
    size = std::fread(block, 1, sizeof block, file);
  }
  return text;
}

void write_output(const char* path, const std::string& text) {
  if (!is_standard_output(path)) {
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
    if (text.empty()) return;
    std::fprintf(stderr, "spind: %s: %s\n", kind, printable(respelled(text), kept).c_str());
  };
  line(level, what.message, "");
  line("detail", what.detail, "\n");
  line("hint", what.hint, "\n");
}

}  // namespace spind::client
