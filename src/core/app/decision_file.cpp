#include "core/app/decision_file.h"

#include "core/app/decisions.h"
#include "core/app/naming.h"
#include "core/app/swaps.h"
#include "core/model/subpath.h"

namespace spind::app {
namespace {

constexpr std::string_view kHeading = "# spind decisions, format ";
constexpr std::string_view kFormat = "1";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kMostFaultsShown = 20;
constexpr std::size_t kLongestFile = std::size_t{16} << 20;

// The server reads the JSON.  Each row has a member's name, and its value or one of its elements.
constexpr const char* kMembers = R"(
    SELECT key, item #>> '{}' FROM json_each(%s::json), jsonb_path_query(value::jsonb, 'lax $[*]') AS item
    WHERE item <> 'null')";

constexpr const char* kNamedTables = R"(
    SELECT nspname, relname, c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relname = ANY ($1::name[]) AND nspname = ANY ($1::name[]))";

std::string line_for(const Binding& binding, const Decision& decision) {
  JsonObject line = plan::identity_of(binding);
  line.add("decision", name_of(decision.verdict));
  if (decision.note) line.add("note", *decision.note);
  return line.text();
}

Error bad_line(std::string text) { return {sqlstate::kInvalidParameter, {std::move(text)}}; }

using TablesByName = std::map<std::pair<std::string, std::string>, Oid>;

// All that have a name which some line mentions.  They get loaded.
TablesByName tables_in(Reader& reader, const std::map<std::size_t, Answer>& lines) {
  std::set<std::string> names;
  for (const auto& [number, line] : lines) {
    for (const Strings& member : line.rows) {
      if (member.at(0).ends_with("_table") || member[0].ends_with("_schema"))
        names.insert(member.at(1));
    }
  }
  TablesByName tables;
  Oids ids;
  reader.database().query(kNamedTables, {array_literal({names.begin(), names.end()})},
                          [&](Row row) {
                            std::pair<std::string, std::string> name;
                            row.fill(name.first, name.second);
                            ids.insert(tables[name] = row.take<Oid>());
                          });
  reader.load(std::move(ids));
  return tables;
}

// One line.  Each member is taken once, so that those which are left can be reported.
class Entry {
 public:
  Entry(Reader& reader, const TablesByName& tables, const Answer& line)
      : reader_(reader), tables_(tables) {
    if (line.error) throw Error(*line.error);
    for (const Strings& row : line.rows) members_[row.at(0)].push_back(row.at(1));
    const NamedSide dep = side("dep");
    relationship = named_relationship(reader, with_path(dep), side("ref"));
    if (const std::optional<std::string> column = optional("condition_column")) {
      relationship.condition = {named_columns(reader, {dep.table, {{*column}}})[0],
                                choice<ConditionKind>("condition_kind"),
                                optional("condition_value").value_or("")};
      if (relationship.dep_attnums.size() > 1 || !relationship.subpath.empty()) {
        throw bad_line("only a single, whole column can have a condition");
      }
    }
    verdict = choice<Verdict>("decision");
    note = optional("note");
    if (!members_.empty())
      throw bad_line(subst(R"(member "%s" has no use here)", members_.begin()->first));
  }

  std::size_t number = 0;
  Relationship relationship;
  Verdict verdict = Verdict::kAccepted;
  std::optional<std::string> note;

 private:
  Strings list(const std::string& name) {
    auto member = members_.extract(name);
    if (member.empty()) throw bad_line(subst(R"(member "%s" is missing)", name));
    return std::move(member.mapped());
  }

  std::string required(const std::string& name) {
    const Strings values = list(name);
    if (values.size() > 1)
      throw bad_line(subst(R"(member "%s" must be one string, and be given once)", name));
    return values[0];
  }

  std::optional<std::string> optional(const std::string& name) {
    return members_.contains(name) ? std::optional(required(name)) : std::nullopt;
  }

  template <typename Enum>
  Enum choice(const std::string& name) {
    const std::string typed = as_keyword(required(name));
    const auto names = names_of(Enum{});
    const auto found = std::ranges::find(names, typed);
    if (typed.empty() || found == names.end()) {
      throw bad_line(subst(R"(member "%s" must be one of %s)", name,
                           join({names.begin(), names.end()}, ", ")));
    }
    return static_cast<Enum>(found - names.begin());
  }

  NamedSide side(const std::string& which) {
    const std::string schema = required(which + "_schema");
    const std::string name = required(which + "_table");
    const auto table = tables_.find({schema, name});
    if (table == tables_.end()) {
      const Catalog& catalog = reader_.catalog();
      throw bad_line(
          subst("relation %s.%s does not exist", catalog.quoted(schema), catalog.quoted(name)));
    }
    return {table->second, list(which + "_columns")};
  }

  NamedSide with_path(NamedSide dep) {
    if (const std::optional<std::string> path = optional("path"); path && dep.columns) {
      if (clean_subpath(*path).empty()) throw bad_line(subst("%s is no path", sql_literal(*path)));
      dep.columns->front() += *path;
    }
    return dep;
  }

  Reader& reader_;
  const TablesByName& tables_;
  std::map<std::string, Strings> members_;
};

// The members of each line that has a decision, or what is wrong with it, by its number.
std::map<std::size_t, Answer> lines_of(Database& database, std::string_view file) {
  std::map<std::size_t, Answer> lines;
  std::vector<Query> queries;
  for (std::size_t number = 1, faults = 0; !file.empty() && faults < kMostFaultsShown; ++number) {
    const std::string_view line = trimmed(file.substr(0, file.find('\n')));
    file.remove_prefix(std::min(file.find('\n'), file.size() - 1) + 1);
    const bool is_newer = line.starts_with(kHeading) && line.substr(kHeading.size()) != kFormat;
    if (line.starts_with('{')) {
      lines[number];
      queries.push_back({{}, subst(kMembers, sql_literal(line))});
    } else if (is_newer || (!line.empty() && !line.starts_with('#'))) {
      ++faults;
      const bool is_conflict =
          line.starts_with("<<<<") || line.starts_with("====") || line.starts_with(">>>>");
      lines[number].error =
          bad_line(is_newer      ? "the file has a format that this version of spind does not know"
                   : is_conflict ? "it marks a merge conflict"
                                 : "it is no JSON object");
    }
  }
  std::vector<Answer> answers = database.read_each(queries);
  auto next = answers.begin();
  for (auto& [number, line] : lines) {
    if (!line.error) line = std::move(*next++);
  }
  return lines;
}

}  // namespace

std::string decision_file(Reader& reader, const std::function<bool(const Binding&)>& is_wanted) {
  Strings lines;
  std::size_t hidden = 0;
  for (const Decision& decision : reader.registry().decisions()) {
    const std::optional<Binding> binding = binding_of(reader.catalog(), decision.relationship);
    if (!binding || !is_wanted(*binding)) continue;
    if (reader.may_read(decision.relationship) && decision.digest.empty()) {
      lines.push_back(line_for(*binding, decision));
    } else {
      ++hidden;
    }
  }
  if (hidden > 0) {
    reader.database().warn({subst("left out %s", counted(hidden, "decision", "decisions")),
                            "Each needs SELECT on both sides. One from a dump of version 0.1.0 may "
                            "need a run first."});
  }
  std::ranges::sort(lines);
  lines.insert(lines.begin(), subst("%s%s", kHeading, kFormat));
  return join(lines, "\n") + '\n';
}

std::int64_t import_decisions(Host& host, std::string_view file) {
  if (file.size() > kLongestFile) {
    throw Error(sqlstate::kProgramLimit, {"the decisions are longer than 16 MB"});
  }
  if (file.starts_with(kByteOrderMark)) file.remove_prefix(kByteOrderMark.size());
  move_swapped(host);
  Reader reader(host);
  std::map<Relationship, Entry> entries;
  Strings faults;
  const std::map<std::size_t, Answer> lines = lines_of(host.database, file);
  const TablesByName tables = tables_in(reader, lines);
  for (const auto& [number, line] : lines) {
    if (faults.size() == kMostFaultsShown) break;
    try {
      Entry entry(reader, tables, line);
      const Binding binding = bound(reader, entry.relationship);
      const std::string mismatch = type_mismatch(binding);
      if (entry.verdict != Verdict::kRejected && !mismatch.empty()) throw bad_line(mismatch);
      entry.number = number;
      const Entry& first = entries.try_emplace(entry.relationship, entry).first->second;
      if (first.verdict != entry.verdict || first.note != entry.note) {
        throw bad_line(subst(first.verdict != entry.verdict ? "line %s decides otherwise"
                                                            : "line %s has another note for it",
                             first.number));
      }
    } catch (const Error& error) {
      faults.push_back(
          subst("Line %s: %s", number, join({error.message().text, error.message().detail}, ": ")));
    }
  }
  if (!faults.empty()) {
    throw Error(
        sqlstate::kInvalidParameter,
        {"no decision was imported, because some lines are malformed or do not fit this database",
         "Mend those lines, or put # before them.", join(faults, "\n")});
  }
  for (const auto& [relationship, entry] : entries) {
    const Decision* known = reader.registry().decision_on(relationship);
    if (known != nullptr && known->role == host.database.role() && known->digest.empty() &&
        known->verdict == entry.verdict && known->note == entry.note) {
      continue;
    }
    // To accept anew forgives growth, which an import in each build must not do.
    const bool stays_approved =
        known != nullptr && known->approves() && entry.verdict != Verdict::kRejected;
    record(host, bound(reader, relationship), entry.verdict, entry.note,
           stays_approved ? std::optional(known->decided_at) : std::nullopt);
  }
  return std::ssize(entries);
}

}  // namespace spind::app
