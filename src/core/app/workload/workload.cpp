#include "core/app/workload/workload.h"

#include "core/app/catalog/loader.h"
#include "core/app/workload/code.h"
#include "core/app/workload/tree.h"
#include "core/rank/workload.h"

namespace spind::app::workload {
namespace {

using Language = Code::Language;

// In bytes: the longest text that is read, and how much is read of functions and of statements.
constexpr std::size_t kLongestText = 1'000'000;
constexpr std::size_t kMostText = 10'000'000;

// A view comes after those that it reads.  They can form a cycle.
constexpr const char* kViews = R"(
    WITH RECURSIVE above (id, height) AS (
        SELECT unnest($1::oid[]), 0
        UNION
        SELECT ev_class, height + 1
        FROM above JOIN pg_depend ON refobjid = id JOIN pg_rewrite r ON r.oid = objid
        WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass
          AND ev_type = '1' AND ev_class <> id AND height < 16)
    SELECT id, nspname, relname, ev_action
    FROM (SELECT id, max(height) AS height FROM above WHERE height > 0 GROUP BY id) views
         JOIN pg_rewrite ON ev_class = id AND ev_type = '1'
         JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace
    ORDER BY height, id)";

constexpr const char* kEqualsOperators = "SELECT oid FROM pg_operator WHERE oprname = '='";

// The shortest first.  Those of the server, whose ids are below 16384, and of extensions know no
// user's tables.  A body that is a tree has no language.
constexpr const char* kFunctions = R"(
    SELECT id, language, body
    FROM (SELECT p.oid AS id, CASE WHEN %3 IS NULL THEN lanname END AS language, body,
                 sum(octet_length(body)) OVER (ORDER BY octet_length(body), p.oid) AS bytes
          FROM pg_proc p JOIN pg_language l ON l.oid = prolang,
               coalesce(%3::text, prosrc) body
          WHERE p.oid >= 16384 AND lanname IN ('sql', 'plpgsql') AND octet_length(body) <= %1
            AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass
                                                    AND objid = p.oid AND deptype = 'e')) functions
    WHERE bytes <= %2)";

constexpr const char* kTriggers = R"(
    SELECT DISTINCT tgfoid, tgrelid, tgnewtable, tgoldtable FROM pg_trigger
    WHERE tgrelid = ANY ('%s') AND (NOT tgisinternal OR tgparentid <> 0) AND tgenabled <> 'D'
    ORDER BY 1, 2, 3, 4)";

// The extension's own C function, which only a superuser can have made.  A revoke on its view is
// meant to cover it too.
constexpr const char* kStatementSource = R"(
    SELECT p.oid, pronamespace::regnamespace
    FROM pg_proc p JOIN pg_language l ON l.oid = prolang
         JOIN pg_class v ON relnamespace = pronamespace AND relname = proname
    WHERE proname = 'pg_stat_statements' AND lanname = 'c' AND probin ~ 'pg_stat_statements$'
      AND has_table_privilege(v.oid, 'SELECT'))";

// The most called first.  Of a statement that the caller may not see there is no queryid.  The
// pattern saves room: most statements compare columns only with constants.  spind's own queries,
// which call their tables dep and ref, must not vouch for the suggestions that they count.
constexpr const char* kStatements = R"(
    SELECT userid, calls, query
    FROM (SELECT userid, calls, query, sum(octet_length(query))
                 OVER (ORDER BY calls DESC, queryid, userid ROWS UNBOUNDED PRECEDING) AS bytes
          FROM %1.pg_stat_statements(true)
          WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND queryid IS NOT NULL AND octet_length(query) <= %4
            AND query ~* '=\s*[^$\s]|join|distinct\s+from|in[\s(]+(select|with|/|-)'
            AND NOT (strpos(query, ' AS dep') > 0 AND query ~ ' AS ref\M')) statements
    WHERE bytes <= %5 AND %2::regprocedure::oid = %3)";

class Gatherer {
 public:
  Gatherer(Database& database, Scan& scan, const Contents& contents)
      : database_(database), scan_(scan), finder_(database, contents) {
    Oids ids;
    for (const TableEntry& table : contents.tables) ids.insert(table.id);
    tables_ = array_of(ids);
    database.query(kEqualsOperators, {}, [&](Row row) { equals_.insert(row.take<Oid>()); });
  }

  Gathered gather() && {
    read_views();
    read_functions();
    read_statements();
    Gathered gathered;
    Oids authors;
    for (auto& [sides, tally] : joins_) {
      if (rank::is_stray(tally.uses.calls)) tally.uses.calls = 0;
      if (tally.uses.calls > 0) authors.merge(tally.authors);
      if (tally.uses != rank::JoinUses{}) {
        gathered.joins.push_back({sides.first, sides.second, tally.uses});
      }
    }
    gathered.authors.assign(authors.begin(), authors.end());
    return gathered;
  }

 private:
  struct Tallied {
    rank::JoinUses uses;
    Oids authors;
  };

  // Nothing where a privilege or a library is lacking.
  std::vector<Strings> rows_of(const std::string& sql) {
    try {
      return database_.read({}, sql);
    } catch (const Error&) {
      return {};
    }
  }

  // Ends a piece of code.
  void tally(const std::function<void(Tallied&)>& note) {
    database_.interrupt_check()();
    for (const JoinFinder::Sides& sides : finder_.take_joins()) note(joins_[sides]);
  }

  void read_views() {
    database_.query(kViews, {tables_}, [&](Row row) {
      Oid id = 0;
      std::string schema;
      std::string name;
      std::string tree;
      row.fill(id, schema, name, tree);
      read_tree(std::move(tree), equals_, finder_,
                [&](Fields fields) { finder_.add_view(id, schema, name, std::move(fields)); });
      tally([](Tallied& join) { join.uses.is_in_view = true; });
    });
  }

  // A trigger's function is read once for each table.
  void read_functions() {
    std::multimap<std::string, Strings> triggers;
    for (const Strings& row : rows_of(subst(kTriggers, tables_))) triggers.emplace(row[0], row);
    std::size_t repeated = 0;
    const std::string_view tree = database_.server().version >= 140000 ? "prosqlbody" : "NULL";
    for (const Strings& row : rows_of(subst(kFunctions, kLongestText, kMostText, tree))) {
      const std::string& body = row[2];
      const Language language = row[1] == "sql" ? Language::kSql : Language::kPlpgsql;
      auto [trigger, end] = triggers.equal_range(row[0]);
      const bool is_trigger = trigger != end;
      do {
        Scope variables(finder_.effort());
        if (is_trigger) add_rows_of(trigger++->second, variables);
        if (row[1].empty()) {
          read_tree(body, equals_, finder_);
        } else {
          scan_.parse({language, body, variables, finder_});
        }
        tally([&](Tallied& join) {
          (is_trigger ? join.uses.is_in_trigger : join.uses.is_in_function) = true;
        });
      } while (trigger != end && (repeated += body.size()) <= kMostText);
    }
  }

  void add_rows_of(const Strings& trigger, Scope& variables) {
    const Relation table = finder_.mention(static_cast<Oid>(std::stoul(trigger[1])));
    variables.assign("new", table.fields);
    variables.assign("old", table.fields);
    variables.define(trigger[2], table);
    variables.define(trigger[3], table);
  }

  void read_statements() {
    const std::vector<Strings> sources = rows_of(kStatementSource);
    if (sources.empty()) return;
    // Whoever owns the schema could have put another in its place since.
    const std::string& schema = sources[0][1];
    const std::string signature = sql_literal(schema + ".pg_stat_statements(boolean)");
    for (const Strings& row :
         rows_of(subst(kStatements, schema, signature, sources[0][0], kLongestText, kMostText))) {
      Scope none(finder_.effort());
      scan_.parse({Language::kSql, row[2], none, finder_});
      tally([&](Tallied& join) {
        join.authors.insert(static_cast<Oid>(std::stoul(row[0])));
        join.uses.calls += std::stoull(row[1]);
      });
    }
  }

  Database& database_;
  Scan& scan_;
  JoinFinder finder_;
  std::set<Oid> equals_;
  std::string tables_;  // as an array
  std::map<JoinFinder::Sides, Tallied> joins_;
};

}  // namespace

Gathered gather_joins(Database& database, Scan& scan, const Contents& contents) {
  return Gatherer(database, scan, contents).gather();
}

}  // namespace spind::app::workload
