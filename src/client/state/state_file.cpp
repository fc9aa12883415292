#include "client/state/state_file.h"

#include "client/state/session.h"

namespace spind::client {
namespace {

using state::Statement;

template <typename Record>
class FileShelf final : public app::Shelf<Record> {
 public:
  using app::Shelf<Record>::remove;

  FileShelf(state::Session& session, const state::Table& table)
      : session_(session), table_(table) {}

  void visit(const app::Where& where, const std::function<void(Record&&)>& action) override {
    const std::shared_ptr<state::Sqlite> file = session_.for_reading();
    if (!file) return;
    for (Statement row = select(*file, where); row.step();) action(state::record_in<Record>(row));
  }

  void add(const Record& record) override { insert(session_.for_writing(), table_, record); }

  // Writers take turns, so no record is ever busy.
  std::size_t remove(const app::Where& where, const std::function<bool(const Record&)>& test,
                     app::IfBusy /*if_busy*/) override {
    state::Sqlite& file = session_.for_writing();
    const std::string removal = "DELETE FROM " + table_.name;
    if (!test) {
      restricted(file, removal, where).step();
      return file.rows_changed();
    }
    std::vector<std::int64_t> doomed;
    for (Statement row = select(file, where); row.step();) {
      if (test(state::record_in<Record>(row))) doomed.push_back(row.integer(table_.fields));
    }
    Statement& one = file.cached(removal + " WHERE rowid = ?");
    for (const std::int64_t rowid : doomed) {
      one.bind(rowid);
      one.step();
    }
    return doomed.size();
  }

 private:
  static Statement restricted(state::Sqlite& file, const std::string& sql, const app::Where& where,
                              const char* ending = "") {
    if (where.field == nullptr) return {file, sql + ending};
    Statement statement(
        file, subst("%s WHERE %s %s ?%s", sql, where.field, where.or_greater ? ">=" : "=", ending));
    std::visit([&](const auto& value) { statement.bind(value); }, where.value);
    return statement;
  }

  Statement select(state::Sqlite& file, const app::Where& where) const {
    return restricted(file, table_.select, where, " ORDER BY rowid");
  }

  state::Session& session_;
  const state::Table& table_;
};

}  // namespace

struct StateFile::Parts {
  Parts(const char* path, Connection& connection)
      : session(path, state::Identity::of(connection)) {}

  state::Session session;
  const state::Tables& tables = state::tables();
  FileShelf<model::Run> runs{session, tables.runs};
  FileShelf<model::Scope> scopes{session, tables.scopes};
  FileShelf<model::Result> results{session, tables.results};
  FileShelf<model::Skipped> skipped{session, tables.skipped};
  FileShelf<model::Evidence> evidence{session, tables.evidence};
  FileShelf<model::Unresolved> unresolved{session, tables.unresolved};
  FileShelf<model::Numbered> ids{session, tables.ids};
  FileShelf<model::Decision> decisions{session, tables.decisions};
  FileShelf<model::Count> counts{session, tables.counts};
  FileShelf<app::Attempts> attempts{session, tables.attempts};
};

StateFile::StateFile(const char* path, Connection& connection)
    : parts_(std::make_unique<Parts>(path, connection)) {}
StateFile::~StateFile() = default;

const std::string& StateFile::path() const { return parts_->session.path(); }
void StateFile::start_writing() { parts_->session.for_writing(); }
bool StateFile::is_writing() const { return parts_->session.is_writing(); }
void StateFile::commit() { parts_->session.commit(); }

void StateFile::keep_decisions(const std::string& text) {
  parts_->session.header_for_writing().decisions = text;
}

std::optional<std::string> StateFile::decisions_in(const std::string& path) {
  if (!state::has_sqlite_header(path)) return std::nullopt;
  state::Sqlite file(path);
  file.run("BEGIN");
  return read_header(file).value_or(state::Header{}).decisions;
}

void StateFile::note_failure(const std::string& label, model::Oid role, model::Time now) {
  parts_->session.let_go();
  std::optional<model::Time> succeeded_at;
  runs().visit({"label", label}, [&](const model::Run& run) {
    if (run.is_current && run.role == role) succeeded_at = run.finished_at;
  });
  if (!succeeded_at) return;
  app::Attempts failed{label, role, 1, now};
  attempts().remove({"label", label}, [&](const app::Attempts& earlier) {
    if (earlier.role == role && earlier.last_at > succeeded_at) failed.failures += earlier.failures;
    return earlier.role == role;
  });
  attempts().add(failed);
  commit();
}

app::Shelf<app::Attempts>& StateFile::attempts() { return parts_->attempts; }

app::Shelf<model::Run>& StateFile::runs() { return parts_->runs; }
app::Shelf<model::Scope>& StateFile::scopes() { return parts_->scopes; }
app::Shelf<model::Result>& StateFile::results() { return parts_->results; }
app::Shelf<model::Skipped>& StateFile::skipped() { return parts_->skipped; }
app::Shelf<model::Evidence>& StateFile::evidence() { return parts_->evidence; }
app::Shelf<model::Unresolved>& StateFile::unresolved() { return parts_->unresolved; }
app::Shelf<model::Numbered>& StateFile::ids() { return parts_->ids; }
app::Shelf<model::Decision>& StateFile::decisions() { return parts_->decisions; }
app::Shelf<model::Count>& StateFile::counts() { return parts_->counts; }

model::RunId StateFile::next_run_id() { return ++parts_->session.header_for_writing().last_run_id; }
model::Id StateFile::next_id() { return ++parts_->session.header_for_writing().last_id; }

std::string StateFile::why_read_only() const {
  parts_->session.expect_to_write();
  return "";
}

void StateFile::lock_label(const std::string& /*label*/, model::Oid /*role*/) { start_writing(); }

}  // namespace spind::client
