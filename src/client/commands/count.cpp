// The commands that count orphans anew.

#include <cstdlib>

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/output.h"

namespace spind::client {

int check(Service& service, const Options& options) {
  const Rows counts = service.check(options.text("label"));
  service.commit();
  Speller names(service, counts);
  print(options, render(options, counts,
                        {"id",
                         {"orphans", "orphan_rows"},
                         {"before", "orphans_before"},
                         "change",
                         names.relationships(true)},
                        "Nothing to check."));
  if (counts.empty()) {
    throw Failure{"no relationship is watched, so nothing was checked",
                  R"("spind suggest" lists the candidates, and "spind accept ID" watches one.)"};
  }

  const std::string tolerated = options.value("max-orphans", "0");
  std::size_t uncounted = 0;
  std::size_t violated = 0;
  for (const Row& count : counts.each()) {
    if (!count["orphan_rows"]) ++uncounted;
    if (count.number("orphan_rows") > std::strtod(tolerated.c_str(), nullptr)) ++violated;
  }
  const std::string of_all = subst("of %s relationships", counts.size());
  if (violated > 0) {
    say("warning",
        {subst("found %sorphans in %s %s",
               tolerated == "0" ? "" : subst("more than %s ", tolerated), violated, of_all)});
  }
  if (uncounted > 0) throw Failure{subst("could not count %s %s", uncounted, of_all)};
  return violated > 0 ? kOrphansFound : kSuccess;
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
