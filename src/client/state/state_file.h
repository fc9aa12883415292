// The core's store for a database that has no extension: one local file, kept with SQLite.
//
// The first read takes a snapshot, which holds up nobody.  The first write gives that up, waits
// for its turn, and from then on sees the latest state and keeps other writers waiting until
// commit().  So print no new id before commit(), and commit before anything slow.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/connection.h"
#include "core/app/metrics.h"

namespace spind::client {

// Its calls throw Failure, or Interrupted.
class StateFile final : public app::Store {
 public:
  // A null path means the database's default file.  Only a write creates the file.
  StateFile(const char* path, Connection& connection);
  ~StateFile() override;

  [[nodiscard]] const std::string& path() const;

  // Takes its turn now, for a caller whose writes depend on what it is about to read.
  void start_writing();
  // Whether there is anything to commit.
  [[nodiscard]] bool is_writing() const;
  // Without this nothing is kept.  The store can be used again afterwards.
  void commit();

  // Saves the decisions export, in UTF-8.  It goes by names, and so outlasts the OIDs.
  void keep_decisions(const std::string& text);
  // That text, whatever the file's database; nothing if it is no SQLite file.
  static std::optional<std::string> decisions_in(const std::string& path);

  // Takes back what the run wrote, and commits that it failed.  A label that has no run is passed
  // over: it may be a slip of the hand, which no success would ever follow.
  void note_failure(const std::string& label, model::Oid role, model::Time now);
  app::Shelf<app::Attempts>& attempts();

  app::Shelf<model::Run>& runs() override;
  app::Shelf<model::Scope>& scopes() override;
  app::Shelf<model::Result>& results() override;
  app::Shelf<model::Skipped>& skipped() override;
  app::Shelf<model::Evidence>& evidence() override;
  app::Shelf<model::Unresolved>& unresolved() override;
  app::Shelf<model::Numbered>& ids() override;
  app::Shelf<model::Decision>& decisions() override;
  app::Shelf<model::Count>& counts() override;

  model::RunId next_run_id() override;
  model::Id next_id() override;

  // Fails if the file cannot be written, since work that is not stored would be lost.
  [[nodiscard]] bool is_in_database() const override { return false; }
  [[nodiscard]] std::string why_read_only() const override;
  void lock_label(const std::string& label, model::Oid role) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace spind::client
