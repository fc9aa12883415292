// The core's store, in the extension's tables.
#pragma once

#include "core/app/store.h"
#include "pg/store/stored_table.h"

namespace spind::pg {

template <typename Record>
class TableShelf final : public app::Shelf<Record> {
 public:
  using app::Shelf<Record>::remove;

  TableShelf(const Extension& extension, const char* name) : table_(extension, name) {}

  [[nodiscard]] StoredTable& table() { return table_; }

  void visit(const app::Where& where, const std::function<void(Record&&)>& action) override {
    table_.scan(where, [&](ItemPointer) { action(current()); });
  }
  void add(const Record& record) override { table_.add(record); }
  std::size_t remove(const app::Where& where, const std::function<bool(const Record&)>& test,
                     app::IfBusy if_busy) override {
    std::size_t removed = 0;
    table_.scan(where, [&](ItemPointer row) {
      if ((!test || test(current())) && table_.remove(row, if_busy)) ++removed;
    });
    return removed;
  }

 private:
  Record current() { return table_.codec().template decode<Record>(); }

  StoredTable table_;
};

inline constexpr const char* kRunSequence = "run_ids";
inline constexpr const char* kIdSequence = "spind_relationship_ids";

// Must be closed, unless an error intervenes.
class TableStore final : public app::Store {
 public:
  explicit TableStore(const Extension& extension) : extension_(extension) {}
  // It can be used again afterwards.
  void close();

  TableShelf<model::Run>& runs() override { return runs_; }
  TableShelf<model::Scope>& scopes() override { return scopes_; }
  TableShelf<model::Result>& results() override { return results_; }
  TableShelf<model::Skipped>& skipped() override { return skipped_; }
  TableShelf<model::Evidence>& evidence() override { return evidence_; }
  TableShelf<model::Unresolved>& unresolved() override { return unresolved_; }
  TableShelf<model::Numbered>& ids() override { return ids_; }
  TableShelf<model::Decision>& decisions() override { return decisions_; }
  TableShelf<model::Count>& counts() override { return counts_; }

  model::RunId next_run_id() override { return next_value(kRunSequence); }
  model::Id next_id() override { return next_value(kIdSequence); }
  // Zero if the sequence has not been used.
  std::int64_t last_value(const char* sequence);
  void move_past(const char* sequence, std::int64_t value);

  [[nodiscard]] std::string why_read_only() const override;
  void lock_label(const std::string& label, Oid role) override;
  // The number of that lock, and whether another transaction has it.
  static uint32 lock_for(const std::string& label, Oid role);
  [[nodiscard]] bool is_held_by_another(uint32 lock) const;

 private:
  std::int64_t next_value(const char* sequence);

  const Extension& extension_;
  TableShelf<model::Run> runs_{extension_, "runs"};
  TableShelf<model::Scope> scopes_{extension_, "scopes"};
  TableShelf<model::Result> results_{extension_, "spind_inds"};
  TableShelf<model::Skipped> skipped_{extension_, "spind_skipped"};
  TableShelf<model::Evidence> evidence_{extension_, "evidence"};
  TableShelf<model::Unresolved> unresolved_{extension_, "unresolved"};
  TableShelf<model::Numbered> ids_{extension_, "relationships"};
  TableShelf<model::Decision> decisions_{extension_, "decisions"};
  TableShelf<model::Count> counts_{extension_, "counts"};
};

// Replaces the active snapshot with a copy of a new one, where the isolation level allows that.
void renew_snapshot();

}  // namespace spind::pg
