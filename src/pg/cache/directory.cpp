#include "pg/cache/directory.h"

#include <cstdlib>
#include <filesystem>

#include "core/engine/headroom.h"
#include "core/engine/memo.h"
#include "pg/guard.h"

extern "C" {
#include "access/xact.h"
#include "commands/extension.h"
#include "storage/fd.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {
namespace {

namespace fs = std::filesystem;

// sql/api/cache.sql looks for it too.
std::string root() { return std::string(DatabasePath) + "/pgsql_tmp_spind"; }

std::uint64_t bytes_in(const std::string& directory) {
  std::uint64_t bytes = 0;
  for (const std::string& name : names_in(directory)) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(fs::path(directory) / name, error);
    if (!error) bytes += size;
  }
  return bytes;
}

// The extension as it was before a DROP of this transaction.
Oid watched_extension = InvalidOid;

void at_end_of_transaction(XactEvent event, void* /*argument*/) {
  const Oid watched = std::exchange(watched_extension, InvalidOid);
  if (OidIsValid(watched) && (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE) &&
      get_extension_oid("spind", true) != watched) {
    entry_point([] { remove_cache_directory(root()); });
  }
}

}  // namespace

std::string cache_directory(Oid role, const std::string& label) {
  const engine::Token digest = engine::digest_of(label);
  return model::subst("%s/%s.%s.%s", root(), role, TableStore::lock_for(label, role), digest.low);
}

bool make_cache_directory(const std::string& path) {
  const auto make = [](const std::string& name) {
    return MakePGDirectory(name.c_str()) == 0 || errno == EEXIST;
  };
  return make(root()) && make(path);
}

std::set<std::string> names_in(const std::string& directory) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    names.insert(entry->path().filename());
  }
  return names;
}

void remove_cache_directory(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
  fs::remove(root(), ignored);  // if that was the last
}

std::uint64_t room_in(const std::string& directory) {
  std::error_code error;
  const fs::space_info disk = fs::space(DatabasePath, error);
  const std::uint64_t room =
      engine::room_for_cache(disk.capacity, disk.available + bytes_in(directory));
  if (temp_file_limit < 0) return room;
  std::uint64_t left = std::uint64_t{1024} * temp_file_limit;
  for (const std::string& name : names_in(root())) {
    const std::string other = root() + '/' + name;
    if (other != directory && name.starts_with(model::subst("%s.", GetUserId())))
      left -= std::min(left, bytes_in(other));
  }
  return std::min(room, left);
}

void sweep_caches(TableStore& store) {
  std::set<std::string> unowned;
  for (const std::string& name : names_in(root())) {
    const auto lock = std::strtoul(&name[name.find('.') + 1], nullptr, 10);
    if (!store.is_held_by_another(lock)) unowned.insert(root() + '/' + name);
  }
  if (unowned.empty()) return;
  guarded([] { PushCopiedSnapshot(GetLatestSnapshot()); });
  for (const model::Run& run : store.runs().find()) {
    if (run.is_current) unowned.erase(cache_directory(run.role, run.label));
  }
  guarded(PopActiveSnapshot);
  for (const std::string& path : unowned) remove_cache_directory(path);
}

void watch_for_drop(Oid extension) {
  static bool is_registered = false;
  if (!std::exchange(is_registered, true))
    guarded([] { RegisterXactCallback(at_end_of_transaction, nullptr); });
  if (!OidIsValid(watched_extension)) watched_extension = extension;
}

}  // namespace spind::pg
