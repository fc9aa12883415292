// What the core asks about types, fetched beforehand in a few round trips.
#pragma once

#include <set>
#include <span>

#include "core/app/catalog/loader.h"
#include "core/app/scan/stocktaking.h"

namespace spind::client {

class RemoteTypes final : public app::Types {
 public:
  explicit RemoteTypes(app::Database& database)
      : database_(database), catalog_{&database.server()} {}

  void expect(const std::string& table, std::span<const app::Attribute> columns);
  void load(const model::Strings& patterns);

  app::BaseType base_of(model::Oid type) override;
  std::string title_of(model::Oid type) override { return catalog_.types.at(type).title; }
  bool is_deterministic(model::Oid collation) override { return !loose_.contains(collation); }
  bool is_like(const std::string& name, const std::string& pattern) override {
    return matches_.contains({name, pattern});
  }

 private:
  app::Database& database_;
  model::Catalog catalog_;
  app::Oids expected_types_;
  model::Strings expected_names_;
  app::Oids loose_;
  std::set<std::pair<std::string, std::string>> matches_;
};

}  // namespace spind::client
