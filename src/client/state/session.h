// One command's use of its database's state file: when it is opened, locked and committed.
#pragma once

#include <memory>

#include "client/state/format.h"
#include "client/state/place.h"

namespace spind::client::state {

class Session {
 public:
  // Fails if the file is not one for this database.
  Session(const char* path, Identity database);

  [[nodiscard]] const std::string& path() const { return place_.path; }
  [[nodiscard]] bool is_writing() const { return is_writing_; }

  // Null if nothing is stored.  A reader's share keeps its snapshot, even if a write follows.
  std::shared_ptr<Sqlite> for_reading();
  Sqlite& for_writing();
  // Changes to it are committed with the rest.
  Header& header_for_writing();
  // Fails for whatever is already known to stop a later write.
  void expect_to_write();
  void commit();
  // Gives up whatever has not been committed.
  void let_go();

 private:
  std::optional<Header> own_header(Sqlite& file) const;

  Identity database_;
  Place place_;
  // Set from the first read or write to the commit.
  std::optional<std::shared_ptr<Sqlite>> file_;
  Header header_;
  bool is_writing_ = false;
  bool is_verified_ = false;
};

}  // namespace spind::client::state
