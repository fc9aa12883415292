#include "client/state/session.h"

#include "client/output.h"

namespace spind::client::state {
namespace {

Place place_of(const char* path, const Identity& database) {
  if (path != nullptr && *path == '\0') throw Failure{"the name of the state file is empty"};
  if (path != nullptr) return {path};
  return Place::default_for(database, [&](const std::string& candidate) {
    try {
      Sqlite file(candidate);
      file.run("BEGIN");
      const std::optional<Header> header = read_header(file);
      return header && database.is_same_as(header->database);
    } catch (const Failure&) {
      // Most likely it is another cluster's, unless this one gave no identifier to go by.
      if (database.system_identifier) return false;
      throw;
    }
  });
}

std::string how_to_take_over(const std::string& path) {
  return model::subst(
      R"(After a restore or pg_upgrade, "spind import %s" takes over its decisions.)",
      shell_word(path));
}

}  // namespace

Session::Session(const char* path, Identity database)
    : database_(std::move(database)), place_(place_of(path, database_)) {
  for_reading();
  let_go();
  if (place_.namesake.empty()) return;
  say("notice",
      {model::subst(R"(state file "%s" is for another database of this name)", place_.namesake),
       how_to_take_over(place_.namesake)});
}

std::optional<Header> Session::own_header(Sqlite& file) const {
  std::optional<Header> header = read_header(file);
  if (!header || database_.is_same_as(header->database)) return header;
  throw Failure{model::subst(R"(state file "%s" belongs to another database)", path()),
                "Name another file with --state. " + how_to_take_over(path()),
                model::subst("It is for %s, and this is %s.", header->database.description(),
                             database_.description())};
}

std::shared_ptr<Sqlite> Session::for_reading() {
  if (file_) return *file_;
  std::shared_ptr<Sqlite> file;
  if (place_.has_file()) {
    file = std::make_shared<Sqlite>(path());
    file->run("BEGIN");
    if (!own_header(*file)) file.reset();
  }
  return file_.emplace(std::move(file));
}

void Session::expect_to_write() {
  if (is_verified_) return;
  if (const std::shared_ptr<Sqlite> file = for_reading()) verify(*file);
  place_.try_writing();
  is_verified_ = true;
}

Sqlite& Session::for_writing() {
  if (is_writing_) return *file_.value();
  expect_to_write();
  const bool is_blank = for_reading() == nullptr;
  let_go();
  if (is_blank) place_.create();
  auto file = std::make_shared<Sqlite>(path());
  if (is_blank) choose_journal(*file);
  file->run("BEGIN IMMEDIATE");
  const std::optional<Header> found = own_header(*file);
  if (!found) create_tables(*file);
  header_ = found.value_or(Header{});
  const std::optional<std::string> known = header_.database.system_identifier;
  header_.database = database_;
  if (known) header_.database.system_identifier = known;
  is_writing_ = true;
  return *file_.emplace(std::move(file));
}

Header& Session::header_for_writing() {
  for_writing();
  return header_;
}

void Session::commit() {
  const std::shared_ptr<Sqlite> file = is_writing_ ? file_.value() : nullptr;
  let_go();
  if (!file) return;
  write_header(*file, header_);
  file->run("COMMIT");
}

// The last to close a file moves the log into it, so that at rest it can be copied alone.
void Session::let_go() {
  file_.reset();
  is_writing_ = false;
}

}  // namespace spind::client::state
