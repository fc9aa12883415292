// The commands that count orphans anew.

#include <cstdlib>

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/output.h"

namespace spind::client {
namespace {

// These return whether they found too many.
bool report_orphans(const Options& options, const Rows& counts) {
  const std::string tolerated = options.value("max-orphans", "0");
  const auto violated = std::ranges::count_if(counts.each(), [&](const Row& count) {
    return count.number("orphan_rows") > std::strtod(tolerated.c_str(), nullptr);
  });
  if (violated == 0) return false;
  say("warning",
      {subst("found %sorphans in %s of %s relationships",
             tolerated == "0" ? "" : subst("more than %s ", tolerated), violated, counts.size())});
  return true;
}

bool report_growth(Service& service, const Options& options, const Rows& counts) {
  const double tolerated = std::strtod(options.value("max-growth"), nullptr);
  const Rows baselines = service.baselines();
  std::map<Cell, Row> known;
  for (const Row& baseline : baselines.each()) known.emplace(baseline["id"], baseline);

  Strings grown;
  Strings ids;
  std::size_t compared = 0;
  std::size_t unjudged = 0;
  for (const Row& count : counts.each()) {
    if (!count["orphan_rows"]) continue;
    const auto found = known.find(count["id"]);
    if (found == known.end() || (found->second["is_first"] == "t" && !count["orphans_before"])) {
      if (count.number("orphan_rows") > tolerated) ++unjudged;
      continue;
    }
    ++compared;
    if (count.number("orphan_rows") - found->second.number("baseline") <= tolerated) continue;
    ids.push_back(count.text("id"));
    grown.push_back(subst("id %s has %s, up from %s", ids.back(), count.text("orphan_rows"),
                          found->second.text("baseline")));
  }
  // A machine that starts afresh for each build would otherwise never fail.
  if (unjudged > 0 && compared == 0) {
    throw Failure{"there are orphans, but no earlier count to measure their growth by",
                  service.state_path() ? "The next check compares with this one, if the state "
                                         "file is kept between them."
                                       : "The next check compares with the last that was stored."};
  }
  if (unjudged > 0) {
    say("warning", {subst("%s of %s relationships have orphans, but no earlier count", unjudged,
                          counts.size())});
  }
  if (grown.empty()) return false;
  say("warning",
      {subst("orphans have grown in %s of %s relationships", grown.size(), counts.size()),
       subst(R"(Repair them, or let them stand with "spind accept %s".)", join(ids, " ")),
       join(grown, "; ")});
  return true;
}

// A long list for people has only what needs a look.
std::string render_counts(Service& service, const Options& options, Rows counts) {
  constexpr std::size_t kFew = 20;
  const std::size_t all = counts.size();
  if (options.format() == "text" && all > kFew) {
    counts.keep_if([](const Row& count) { return count["orphan_rows"] != "0" || count["change"]; });
    if (counts.empty()) return subst("None of the %s relationships has orphans.\n", all);
  }
  Speller names(service, counts);
  std::string text = render(options, counts,
                            {"id",
                             {"orphans", "orphan_rows"},
                             {"before", "orphans_before"},
                             "change",
                             names.relationships(true)},
                            "Nothing to check.");
  if (counts.size() == all) return text;
  return text +
         subst("\n%s no orphans.\n", counted(all - counts.size(), "other has", "others have"));
}

}  // namespace

int check(Service& service, const Options& options) {
  const Rows counts = service.check(options.text("label"));
  service.commit();
  print(options, render_counts(service, options, counts));
  if (counts.empty()) {
    throw Failure{"no relationship is watched, so nothing was checked",
                  R"("spind suggest" lists the candidates, and "spind accept ID" watches one.)"};
  }

  const bool has_grown = options.has("max-growth") && report_growth(service, options, counts);
  const bool has_too_many =
      (options.has("max-orphans") || !options.has("max-growth")) && report_orphans(options, counts);
  const auto uncounted =
      std::ranges::count_if(counts.each(), [](const Row& count) { return !count["orphan_rows"]; });
  if (uncounted > 0)
    throw Failure{subst("could not count %s of %s relationships", uncounted, counts.size())};
  return has_grown || has_too_many ? kOrphansFound : kSuccess;
}

int recount(Service& service, const Options& options) {
  const Rows count = service.recount(id_in(options.arguments[0]));
  service.commit();
  return print(options, render(options, count,
                               {{"rows", "total"},
                                {"orphans", "orphan_rows"},
                                {"placeholders", "placeholder_rows"},
                                {"deleted_orphans", "deleted_orphan_rows"}}));
}

}  // namespace spind::client
