// The commands.  Each gets a checked command line and returns the exit status.
#pragma once

#include "client/options.h"
#include "client/services/service.h"

namespace spind::client {

int discover(Service& service, const Options& options);
int suggest(Service& service, const Options& options);

int explain(Service& service, const Options& options);
int orphans(Service& service, const Options& options);

int ddl(Service& service, const Options& options);
int fix(Service& service, const Options& options);
int undo(Service& service, const Options& options);
int export_keys(Service& service, const Options& options);

int accept(Service& service, const Options& options);
int reject(Service& service, const Options& options);
int declare(Service& service, const Options& options);
int retract(Service& service, const Options& options);
int import_decisions(Service& service, const Options& options);

int check(Service& service, const Options& options);
int recount(Service& service, const Options& options);
int metrics(Service& service, const Options& options);

int schedule(Service& service, const Options& options);
int unschedule(Service& service, const Options& options);

int changes(Service& service, const Options& options);
int list(Service& service, const Options& options);

int report(Service& service, const Options& options);

int index_schemas(Service& service, const Options& options);
int joinable(Service& service, const Options& options);
int search(Service& service, const Options& options);

// Those of a run.
app::Arguments arguments_of(Service& service, const Options& options);

// Fails unless the role can see any stored results, as no rows would read as good news.
void require_results(Service& service);

// Those of --label, or all.
Rows labelled(Rows rows, const Options& options);

}  // namespace spind::client
