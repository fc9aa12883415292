#include "pg/cache/cache.h"

#include <unistd.h>

#include "core/engine/sort/projection.h"
#include "pg/cache/directory.h"
#include "pg/cache/meaning.h"
#include "pg/guard.h"
#include "pg/settings.h"

extern "C" {
#include "access/xlog.h"
}

namespace spind::pg {
namespace {

// The manifest with no entry.
constexpr std::uint64_t kLeastBytes = 128;

}  // namespace

Cache::Cache(const app::Request& request, engine::Leader& leader, TempFiles& files)
    : leader_(leader), files_(files) {
  if (guarded(RecoveryInProgress)) return;
  if (request.cache_for) {
    directory_ = cache_directory(GetUserId(), request.cache_for->label);
    next_.started_at = request.cache_for->started_at;
    if ((limit_ = cache_limit()) == 0) return;
  }
  next_.mark = guarded(GetXLogInsertRecPtr);
  open(request);
  next_.seed = leader.tuning.seed;
  leader.tuning.has_cache = exists() || is_wanted();
  if (leader.tuning.has_cache) files.take_unique_ids();
}

void Cache::open(const app::Request& request) {
  for (const app::CacheOwner& run : request.earlier_runs) {
    const std::string directory = cache_directory(GetUserId(), run.label);
    std::optional<Manifest> manifest = read_manifest(directory);
    if (!manifest || manifest->started_at != run.started_at) continue;
    earlier_mark_ = manifest->mark;
    for (Piece& piece : manifest->pieces) earlier_[piece.id] = std::move(piece);
    leader_.tuning.seed = manifest->seed;
    leader_.memo = engine::Memo(std::move(manifest->findings));
    files_.find_others_in(directory);
    return;
  }
}

Signatures Cache::meanings_of(std::span<const app::ColumnEntry> columns) {
  Signatures meanings;
  for (const app::ColumnEntry& column : columns) {
    auto known =
        std::ranges::find(meanings_, column.encoding, &decltype(meanings_)::value_type::first);
    if (known == meanings_.end())
      known = meanings_.insert(known, {column.encoding, meaning_of(column.encoding)});
    const std::optional<engine::Token>& meaning = known->second;
    if (!meaning) return {};
    meanings.push_back(*meaning);
  }
  return meanings;
}

Signatures Cache::columns_of(const PieceId& id) const {
  const auto found = earlier_.find(id);
  return found != earlier_.end() ? found->second.columns : Signatures{};
}

void Cache::add(Piece piece) { next_.pieces.push_back(std::move(piece)); }

void Cache::reuse(engine::TableId table, const PieceId& id, std::vector<std::size_t> positions) {
  reused_.push_back({table, &earlier_.at(id), std::move(positions)});
}

void Cache::complete(app::Harvests& harvests) {
  engine::Spool spool(files_);
  std::vector<Piece> unchanged;
  for (const auto& [table, piece, positions] : reused_) {
    const bool is_whole =
        positions.size() == piece->columns.size() && std::ranges::is_sorted(positions);
    for (const engine::Chunk& chunk : piece->chunks) {
      harvests[table].chunks.push_back(is_whole ? chunk
                                                : engine::project(files_, spool, chunk, positions));
      harvests[table].reused_rows += chunk.rows;
    }
    unchanged.push_back(*piece);
  }
  spool.flush();
  // Those that have lasted one run have the best claim to room.
  next_.pieces.insert(next_.pieces.begin(), unchanged.begin(), unchanged.end());
}

void Cache::choose_what_fits() {
  kept_bytes_ = kLeastBytes;
  const auto fits = [&](const auto& entry, std::span<const engine::FileId> files) {
    engine::Bytes listed;
    engine::pack(entry, listed);
    std::uint64_t bytes = listed.size();
    for (const engine::FileId file : files) bytes += files_.size_of(file);
    if (kept_bytes_ + bytes > limit_) return false;
    kept_bytes_ += bytes;
    kept_files_.insert(kept_files_.end(), files.begin(), files.end());
    return true;
  };
  for (Piece& piece : std::exchange(next_.pieces, {})) {
    if (fits(piece, {&piece.file, piece.chunks.empty() ? 0U : 1U}))
      next_.pieces.push_back(std::move(piece));
  }
  for (const auto& [key, finding] : leader_.memo.current()) {
    if (fits(finding, finding.files)) next_.findings.push_back(finding);
  }
}

// What is outdated goes first, so that the cache never passes its limit.
bool Cache::move_in() {
  const std::string& directory = directory_.value();
  if (!make_cache_directory(directory)) return false;
  std::set<std::string> outdated = names_in(directory);
  for (const engine::FileId file : kept_files_) outdated.erase(std::to_string(file));
  for (const std::string& name : outdated) unlink(model::subst("%s/%s", directory, name).c_str());
  const auto keep = [&](engine::FileId file) { return files_.keep_in(directory, file); };
  return std::ranges::all_of(kept_files_, keep) && write_manifest(directory, next_);
}

std::uint64_t Cache::save() {
  if (!directory_) return 0;
  if (limit_ > 0 && (limit_ = std::min(limit_, room_in(*directory_))) < kLeastBytes) {
    guarded([] {
      ereport(WARNING, errmsg("there is no room for a cache"),
              errdetail("It leaves a tenth of the file system free, and a role's caches together "
                        "stay within \"temp_file_limit\"."));
    });
  } else if (limit_ > 0) {
    choose_what_fits();
    if (move_in()) return kept_bytes_;
    guarded([] {
      ereport(WARNING, errmsg("could not keep the cache: %m"),
              errdetail("The next run reads all rows again."));
    });
  }
  remove_cache_directory(*directory_);
  return 0;
}

}  // namespace spind::pg
