#include "client/state/place.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "client/state/sqlite.h"

namespace spind::client::state {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kPrivateFile = 0600;
constexpr mode_t kPrivateDirectory = 0700;
constexpr char kExtension[] = ".sqlite";

fs::path default_directory() {
  // The XDG specification has a relative path ignored.
  const char* base = std::getenv("XDG_STATE_HOME");
  if (base != nullptr && base[0] == '/') return fs::path(base) / "spind";
  const char* home = std::getenv("HOME");
  if (home == nullptr || home[0] == '\0') {
    const passwd* user = getpwuid(geteuid());
    if (user == nullptr) {
      throw Failure{"there is no home directory for the state file",
                    "Name a file with --state, or set XDG_STATE_HOME."};
    }
    home = user->pw_dir;
  }
  return fs::path(home) / ".local/state/spind";
}

// It needs no quotes in a shell, and leaves the dot free to part a file's name.
std::string safe_name(std::string name) {
  for (char& byte : name) {
    const bool is_safe = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
                         (byte >= '0' && byte <= '9') || (byte == '-' && &byte != name.data());
    if (!is_safe) byte = '_';
  }
  return name;
}

std::string cluster_mark(const Identity& database) {
  const std::string text = database.system_identifier.value_or(model::join(database.tables, ","));
  const std::uint32_t hash = XXH32(text.data(), text.size(), 0);
  return model::four_hex_digits(hash >> 16) + model::four_hex_digits(hash & 0xffff);
}

bool is_missing(const fs::path& file) { return access(file.c_str(), F_OK) != 0 && errno == ENOENT; }

// False, with errno set, if that fails.
bool make_directories(const fs::path& directory) {
  if (!is_missing(directory)) return true;
  if (!make_directories(directory.parent_path())) return false;
  if (mkdir(directory.c_str(), kPrivateDirectory) != 0) return errno == EEXIST;
  return chmod(directory.c_str(), kPrivateDirectory) == 0;
}

}  // namespace

// The name is NAME.OID.CLUSTER.sqlite.  A file keeps it when the database is renamed, and when the
// server starts or stops to withhold its identifier.
Place Place::default_for(const Identity& database,
                         const std::function<bool(const std::string&)>& is_its_file) {
  const fs::path directory = fs::absolute(default_directory());
  const std::string name = safe_name(database.name);
  const std::string oid = model::subst(".%s.", database.oid);
  const std::string ending = oid + cluster_mark(database) + kExtension;
  Place place{directory / (name + ending), true};
  if (place.has_file()) return place;

  std::error_code error;
  auto latest = fs::file_time_type::min();
  for (const auto& entry : fs::directory_iterator(directory, error)) {
    const std::string file = entry.path().filename();
    if (!file.ends_with(kExtension)) continue;
    if (file.ends_with(ending) ||
        (file.find(oid) != std::string::npos && is_its_file(entry.path()))) {
      return {entry.path(), true};
    }
    if (file.starts_with(name + '.') && entry.last_write_time(error) > latest) {
      latest = entry.last_write_time(error);
      place.namesake = entry.path();
    }
  }
  return place;
}

bool Place::has_file() const { return !is_missing(path); }

void Place::try_writing() const {
  if (has_file() && access(path.c_str(), W_OK) != 0) {
    fail_for_file("write", path, std::strerror(errno));
  }
  std::error_code error;
  auto directory = fs::weakly_canonical(fs::absolute(path), error).parent_path();
  while (is_default && !error && is_missing(directory)) directory = directory.parent_path();
  std::string probe = directory / ".spind-XXXXXX";
  const int descriptor = error ? -1 : mkstemp(probe.data());
  const bool is_written =
      descriptor >= 0 && unlink(probe.c_str()) == 0 && write(descriptor, "", 1) == 1;
  const std::string cause = error ? error.message() : std::strerror(errno);
  if (descriptor >= 0) close(descriptor);
  if (!is_written) fail_for_file("write", path, cause);
}

// SQLite gives the file's mode to the journals beside it.
void Place::create() const {
  const auto check = [&](bool has_worked) {
    if (!has_worked) fail_for_file("create", path, std::strerror(errno));
  };
  if (!has_file()) {
    if (is_default) check(make_directories(fs::path(path).parent_path()));
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, kPrivateFile);
    check(descriptor >= 0);
    close(descriptor);
  }
  std::error_code error;
  if (fs::file_size(path, error) == 0) check(chmod(path.c_str(), kPrivateFile) == 0);
}

}  // namespace spind::client::state
