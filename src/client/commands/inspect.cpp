// The commands that look into one relationship.

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/formats/numbers.h"
#include "client/formats/respelling.h"
#include "client/formats/table.h"
#include "client/output.h"

namespace spind::client {
namespace {

constexpr std::int32_t kOrphansByDefault = 100;

Rows explanations(Service& service, const Options& options) {
  const Strings& words = options.arguments;
  if (words.size() > 1) {
    const NamedSide dep = side_at(service, options, 0);
    return service.explain(dep, side_at(service, options, 2));
  }
  if (is_whole_number(words[0]) || words[0].ends_with('+')) return service.explain(id_in(words[0]));
  throw Failure{"\"explain\" needs an id, or a table and its columns",
                "For example: spind explain orders tenant_id,customer_id"};
}

std::string prefixed(const char* prefix, const Cell& cell) { return cell ? prefix + *cell : ""; }

std::string as_paragraph(const Row& parent, std::size_t width) {
  const std::string heading = replaced(parent.text("verdict"), "_", " ") +
                              prefixed(": ", parent["parent"]) +
                              prefixed(", for rows WHERE ", parent["condition"]);
  Strings lines = {join(
      {prefixed("id ", parent["id"]), prefixed("score ", rounded(parent["score"], 2)),
       prefixed("coverage ", as_percentage(parent["coverage"])),
       prefixed("orphans ", parent["orphan_rows"]),
       parent["placeholder_rows"] != "0" ? prefixed("placeholders ", parent["placeholder_rows"])
                                         : ""},
      ", ")};
  for (const std::string& reason : parent.list("reasons"))
    lines.push_back("- " + respelled(reason));

  std::string text = wrapped(printable(heading), 0, width) + '\n';
  for (const std::string& line : lines) {
    if (!line.empty()) text += "  " + wrapped(printable(line), 2, width) + '\n';
  }
  return text;
}

bool skips_deleted_rows(Service& service, Id id) {
  Rows keys = service.keys(std::nullopt);
  keys.keep_if([&](const Row& key) {
    return key["id"] == std::to_string(id) && key["skips_deleted_rows"] == "t";
  });
  return !keys.empty();
}

// Quotes show what sets a near miss apart, and keep the empty string visible.
Cell shown_value(const Row& orphan) {
  // ASCII's blanks, and those of Unicode that allow a line break.
  constexpr const char* kBlanks[] = {" ",      "\t",     "\n",     "\v",     "\f",     "\r",
                                     "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004",
                                     "\u2005", "\u2006", "\u2008", "\u2009", "\u200A", "\u2028",
                                     "\u2029", "\u205F", "\u3000"};
  const std::string value = orphan.text("value");
  bool needs_quotes = value.empty() || value.starts_with('\'');
  for (const char* blank : kBlanks)
    needs_quotes |= value.starts_with(blank) || value.ends_with(blank);
  return needs_quotes ? '\'' + value + '\'' : value;
}

}  // namespace

int explain(Service& service, const Options& options) {
  const Rows parents = explanations(service, options);
  if (options.format() != "text") return print(options, as_data(options, parents));
  const auto spell = [&](const Row& parent) { return as_paragraph(parent, output_width(options)); };
  return print(options, join(spell_each(parents.each(), spell), "\n"));
}

int orphans(Service& service, const Options& options) {
  const Id id = id_in(options.arguments[0]);
  std::optional<std::int32_t> most;
  if (options.text("max-rows") != "all")
    most = options.count("max-rows").value_or(kOrphansByDefault);
  const Rows values = service.orphans(id, most, options.has("all-rows"));
  const bool is_live_only = !options.has("all-rows") && skips_deleted_rows(service, id);
  print(options, render(options, values, {"rows", "kind", {"value", Holds::kText, shown_value}},
                        is_live_only ? "No orphans in the live rows." : "No orphans."));
  if (options.has("quiet")) return kSuccess;
  if (most && std::ssize(values.cells) == *most) {
    say("notice", {subst("there may be more values than these %s; see --max-rows", *most)});
  }
  if (is_live_only)
    say("notice", {"a constraint also checks the soft-deleted rows; see --all-rows"});
  return kSuccess;
}

}  // namespace spind::client
