// The plans of all suggestions as one script.  What would change data, fail on orphans or rest on a
// weak guess is there to read, but commented out.
#include "core/plan/export/formats.h"

namespace spind::plan {
namespace {

std::string as_comment(const std::string& text) {
  if (text.empty()) return {};
  return "-- " + replaced(replaced(text, "\n", "\n-- "), "\r", "\r-- ");
}

std::string why_held_back(const Edge& edge) {
  const std::optional<Suggestion>& suggestion = edge.suggestion;
  if (suggestion && suggestion->status == Status::kMonitorOnly) return "it is only to be monitored";
  if (suggestion && suggestion->status == Status::kBlocked) {
    return "a type, a unique index or a privilege must come first";
  }
  if (edge.tally && !edge.tally->is_clean()) return "some rows have no parent";
  if (!suggestion) return "no current run has found it";
  if (edge.binding.relationship.has_condition() &&
      suggestion->evidence.tally.deleted_orphan_rows != 0) {
    return "some deleted rows have no parent";
  }
  if (edge.decision || edge.constraint != nullptr) return {};
  if (!suggestion->evidence.score) return "you may not see its score";
  return *suggestion->evidence.score < kHighScore ? "it is neither high nor accepted" : "";
}

std::string confidence_in_words(const Edge& edge) {
  const auto confidence =
      confidence_of(edge.suggestion ? edge.suggestion->evidence.score : std::nullopt);
  return subst("confidence %s", confidence.value_or("unknown"));
}

std::string with_warning(const Step& step) {
  return join({as_comment(step.warning), step.sql}, "\n");
}

}  // namespace

std::string as_sql(const Graph& graph,
                   const std::function<std::optional<Steps>(const Edge&, Id)>& plan_for) {
  const Catalog& catalog = graph.catalog;
  Strings parts{
      "-- Foreign keys that spind suggests.  Read them, then run this with autocommit on."};
  for (const Edge& edge : graph.edges) {
    if (!edge.id) continue;
    const Binding& binding = edge.binding;
    const std::optional<Steps> steps = plan_for(edge, *edge.id);
    const std::string held_back =
        join({why_held_back(edge), steps ? "" : "a table stayed locked; export again for the plan"},
             ", and ");
    const std::string plan = join(spell_each(steps.value_or(Steps{}), with_warning), "\n");
    const std::string heading = as_comment(
        subst("%s: %s (%s) -> %s (%s), %s, %s", *edge.id, catalog.name_of(binding.dep),
              catalog.quoted(binding.dep_names()), catalog.name_of(binding.ref),
              catalog.quoted(binding.ref_columns()), edge.caption(), confidence_in_words(edge)));
    parts.push_back(
        held_back.empty()
            ? join({heading, plan}, "\n")
            : join({heading, subst("-- Not run, because %s.", held_back), as_comment(plan)}, "\n"));
  }
  return join(parts, "\n\n") + '\n';
}

}  // namespace spind::plan
