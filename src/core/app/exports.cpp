// Gathers the declared and the suggested foreign keys for the exports.
#include <numeric>

#include "core/app/decision_file.h"
#include "core/app/naming.h"
#include "core/app/scripts.h"
#include "core/app/suggestions.h"
#include "core/app/watch.h"
#include "core/plan/export/formats.h"
#include "core/plan/export/migration.h"
#include "core/plan/steps/ddl.h"

namespace spind::app {
namespace {

using plan::Edge;
using plan::Graph;

class Export {
 public:
  Export(Host& host, const Selection& selection)
      : host_(host),
        reader_(host),
        label_(selection.label),
        around_(selection.around != 0 ? whole_table(selection.around) : nullptr),
        scope_(reader_, label_) {
    if (!selection.ids) return;
    chosen_.emplace();
    for (const Id id : *selection.ids) chosen_->insert(look_up(host, id));
  }

  template <std::string (*Format)(const Graph&)>
  std::string drawn() {
    const Graph all = graph();
    add_column_details(reader_.database(), reader_.catalog());
    return Format(all);
  }

  std::string as_mermaid() {
    constexpr std::size_t kMaxTextSize = 50'000;
    std::string text = drawn<plan::as_mermaid>();
    std::size_t characters = 0;
    for (std::size_t at = 0; at < text.size(); ++characters) {
      at += reader_.catalog().server->character_bytes(&text[at]);
    }
    if (characters > kMaxTextSize) {
      reader_.database().warn(
          {subst("the diagram has %s characters, and by default Mermaid draws no more than %s",
                 characters, kMaxTextSize),
           R"(Export the keys around one table, or use the format "dot".)"});
    }
    return text;
  }

  std::string as_json() {
    const Graph all = graph();
    add_column_details(reader_.database(), reader_.catalog());
    return plan::as_json(all, label_);
  }

  std::vector<plan::ListedKey> keys() {
    const Graph all = graph();
    return {all.edges.begin(), all.edges.end()};
  }

  template <std::string (*Format)(const plan::Migration&)>
  std::string migration() {
    refuse_swapped();
    const Graph all = graph();
    add_plan_details(reader_.database(), reader_.catalog());
    Scripts scripts(host_, reader_);
    const auto planner = [&](const Binding& binding, Id id) -> std::optional<plan::Plan> {
      try {
        return plan::plan_for(scripts.subject(binding, id), binding, {});
      } catch (const Error& error) {
        if (error.sqlstate() != sqlstate::kLockNotAvailable) throw;
        return std::nullopt;
      }
    };
    return Format({all, planner});
  }

  std::string as_sql_down() {
    std::string text = migration<plan::as_sql_down>();
    if (text.find(plan::kAddedEarlier) != std::string::npos) {
      reader_.database().warn(
          {"the script does not drop the keys that spind has added already",
           "Export it before the keys are added. Their statements are there, commented out."});
    }
    return text;
  }

  std::string as_decisions() {
    refuse_swapped();
    return decision_file(reader_, [&](const Binding& binding) {
      return scope_.has(binding.dep) && is_selected(binding.relationship);
    });
  }

  std::string as_metanome() {
    std::set<Names> found;
    std::map<RunId, std::int64_t> stored;
    for (Result& result : reader_.results(label_ ? Where{"label", *label_} : Where{})) {
      ++stored[result.run_id];
      if (is_selected(result.sides)) found.insert(std::move(result.names));
    }
    for (const Run& run : reader_.current_runs()) {
      const std::int64_t all = std::reduce(run.results.begin(), run.results.end());
      if (run.label != label_.value_or(run.label) || !reader_.may_see_ranking(run) ||
          stored[run.run_id] == all)
        continue;
      reader_.database().warn(
          {subst(R"(the export has %s of the %s dependencies that run "%s" found)",
                 stored[run.run_id], all, run.label),
           "Run spind_discover again. With search => 'all' it stores every one."});
    }
    if (std::ranges::any_of(reader_.evidence(), [&](const Evidence& row) {
          return !row.score && row.label == label_.value_or(row.label);
        })) {
      reader_.database().warn({"the export leaves out runs that also read what you may not read",
                               "Run spind_discover yourself."});
    }
    return plan::as_metanome(found);
  }

 private:
  // What is deployed or committed must not name the old table.
  void refuse_swapped() {
    for (const auto& [sides, now] : pending_swaps(host_)) {
      reader_.load({sides.dep, sides.ref});
      const std::optional<Binding> binding = reader_.bind(sides);
      if (binding && scope_.has(binding->dep) && is_selected(sides))
        throw swapped(reader_.registry().id_of(sides).value_or(0));
    }
  }

  // A partition's keys are its table's.
  const Table* whole_table(Oid id) {
    const Table& table = named_table(reader_, id);
    return table.root != 0 ? &named_table(reader_, table.root) : &table;
  }

  [[nodiscard]] bool is_selected(const Relationship& sides) const {
    return (around_ == nullptr || around_->id == sides.dep || around_->id == sides.ref) &&
           (!chosen_ || chosen_->contains(sides));
  }

  // Null if the relationship does not belong in this export.
  Edge* edge_for(std::map<Relationship, Edge>& edges, const Relationship& sides) {
    const std::optional<Binding> binding = reader_.bind(sides);
    if (!binding || !scope_.has(binding->dep) || !is_selected(sides)) return nullptr;
    const auto [entry, is_new] = edges.try_emplace(sides, Edge{*binding});
    Edge& edge = entry->second;
    if (!is_new || plan::is_enforced(*binding)) return &edge;
    edge.id = reader_.registry().id_of(sides);
    if (const auto newest = tallies_.find(sides); newest != tallies_.end()) {
      edge.tally = newest->second.second;
    }
    return &edge;
  }

  // An accepted relationship stays in the exports when the run no longer finds it.
  Graph graph() {
    tallies_ = reader_.tallies_after(0);
    std::set<Relationship> ranked;
    for (const Evidence& row : reader_.evidence()) {
      if (row.label == label_.value_or(row.label)) ranked.insert(row.relationship);
    }
    std::map<Relationship, Edge> edges;
    std::map<Relationship, Edge*> on_live_rows;
    for (plan::Suggestion& suggestion : suggestions(reader_)) {
      const Relationship sides = suggestion.evidence.relationship;
      Edge* edge = ranked.contains(sides) ? edge_for(edges, sides) : nullptr;
      if (edge == nullptr) continue;
      edge->id = suggestion.id;
      edge->decision = suggestion.decision;
      edge->tally = suggestion.evidence.tally;
      edge->suggestion = std::move(suggestion);
      if (sides.skips_deleted_rows()) on_live_rows[sides.on_all_rows()] = edge;
    }
    for (const Binding& binding : watched(reader_)) {
      const Decision* decision = reader_.registry().decision_on(binding.relationship);
      Edge* edge = decision != nullptr ? edge_for(edges, binding.relationship) : nullptr;
      if (edge != nullptr) edge->decision = decision->verdict;
    }

    const std::vector<Relationship> keys = declared_keys(reader_.database(), Keys::kAll);
    Oids tables;
    for (const Relationship& key : keys) {
      if (is_selected(key)) add_sides(tables, key);
    }
    reader_.load(std::move(tables));
    for (const Relationship& key : keys) {
      // A constraint with no id yet belongs to the soft-delete suggestion whose plan added it.
      const auto live = on_live_rows.find(key);
      Edge* edge = live != on_live_rows.end() ? live->second : edge_for(edges, key);
      if (edge != nullptr) edge->constraint = plan::constraint_for(edge->binding);
    }
    return {reader_.catalog(), values_of(edges), around_};
  }

  static std::vector<Edge> values_of(std::map<Relationship, Edge>& edges) {
    std::vector<Edge> values;
    values.reserve(edges.size());
    for (auto& each : edges) values.push_back(std::move(each.second));
    return values;
  }

  Host& host_;
  Reader reader_;
  Label label_;
  const Table* around_;
  LabelScope scope_;
  std::optional<std::set<Relationship>> chosen_;
  Reader::Tallies tallies_;
};

constexpr std::array<std::pair<const char*, std::string (Export::*)()>, 14> kFormats{{
    {"sql", &Export::migration<plan::as_sql>},
    {"sql_transaction", &Export::migration<plan::as_sql_transaction>},
    {"sql_down", &Export::as_sql_down},
    {"rails", &Export::migration<plan::as_rails>},
    {"django", &Export::migration<plan::as_django>},
    {"alembic", &Export::migration<plan::as_alembic>},
    {"decisions", &Export::as_decisions},
    {"json", &Export::as_json},
    {"mermaid", &Export::as_mermaid},
    {"dot", &Export::drawn<plan::as_dot>},
    {"dbml", &Export::drawn<plan::as_dbml>},
    {"dbt", &Export::drawn<plan::as_dbt>},
    {"tbls", &Export::drawn<plan::as_tbls>},
    {"metanome", &Export::as_metanome},
}};

}  // namespace

std::vector<plan::ListedKey> keys(Host& host, const Label& label) {
  return Export(host, {label}).keys();
}

std::string export_as(Host& host, const std::optional<std::string>& format,
                      const Selection& selection) {
  Strings names;
  for (const auto& [name, write] : kFormats) {
    if (as_keyword(format.value_or("")) == name) return (Export(host, selection).*write)();
    names.push_back(subst(R"("%s")", name));
  }
  throw Error(
      sqlstate::kInvalidParameter,
      {format ? subst(R"(invalid value for format: "%s")", *format) : "format must not be null",
       subst("Valid values are %s.", join(names, ", "))});
}

}  // namespace spind::app
