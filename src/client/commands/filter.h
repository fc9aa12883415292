// Which suggestions a command line chooses.  Listing, deciding, ddl and export all choose alike: a
// suggestion must pass each kind of filter that is given, by any of its values.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "client/services/service.h"

namespace spind::client {

// Those of one label, or of all.
Rows suggestions_of(Service& service, const Label& label);

class Filter {
 public:
  // `ids` are the arguments that name suggestions: "7", or "7+" for all of its entry.
  Filter(Service& service, const Options& options, std::span<const std::string> ids);

  // Whether anything is given beside a label.
  [[nodiscard]] bool is_given() const { return has_options_ || !ids_.empty(); }
  // Whether only plain ids are.
  [[nodiscard]] bool is_list() const;

  // The open ones.
  [[nodiscard]] Rows suggestions() const;

  enum class Among : std::uint8_t {
    kKeys,       // suggested, accepted or declared, and rejected only if the filter says so
    kDecisions,  // rejected and enforced ones too
  };
  // A plain list is taken as it is, since it may name what is rejected or enforced.  Fails if
  // nothing is chosen.
  [[nodiscard]] std::vector<Id> ids(Among among = Among::kKeys) const;

 private:
  [[nodiscard]] Rows keys(Among among) const;
  [[nodiscard]] Rows chosen_from(const Rows& all) const;
  void keep_named(Rows& rows) const;
  void keep_tables(const Rows& all, Rows& rows) const;

  Service& service_;
  const Options& options_;
  bool has_options_;
  std::vector<Id> ids_;
  std::set<Id> with_entries_;
};

}  // namespace spind::client
