#include "core/app/ids.h"

#include "core/plan/registry.h"

namespace spind::app {
namespace {

// As Decision::digest has it.
std::string digest_of(const Server& server, const Relationship& relationship) {
  const Condition& condition = relationship.condition;
  return join({relationship.has_condition()
                   ? server.sha256_hex(name_of(condition.kind) + ' ' + condition.value)
                   : "",
               relationship.subpath.empty() ? "" : server.sha256_hex(relationship.subpath)},
              " ");
}

}  // namespace

Ids::Ids(Host& host, Oid only_from) : host_(host) {
  const Where from = only_from != 0 ? Where{"dep_relid", only_from} : Where{};
  known_ = plan::lowest_ids(host.store.ids().find(from));
  waiting_ = host.store.decisions().find(from);
  std::erase_if(waiting_, [](const Decision& decision) { return decision.digest.empty(); });
}

Id Ids::of(const Relationship& relationship, Id wanted) {
  if (const auto found = known_.find(relationship); found != known_.end()) return found->second;
  Store& store = host_.store;
  const auto fits = [&](const Decision& decision) {
    return decision.relationship.columns_only() == relationship.columns_only() &&
           decision.relationship.condition.attnum == relationship.condition.attnum &&
           decision.digest == digest_of(host_.database.server(), relationship);
  };
  const auto first = std::ranges::find_if(waiting_, fits);
  Id id = first != waiting_.end() ? first->id : wanted;
  while (id == 0 || !store.ids().find({"id", id}).empty()) id = store.next_id();
  store.ids().add({id, relationship});

  if (first != waiting_.end() &&
      store.decisions().remove({"dep_relid", relationship.dep}, fits) > 0) {
    for (Decision decision : waiting_) {
      if (!fits(decision)) continue;
      decision.id = id;
      decision.relationship = relationship;
      decision.digest.clear();
      store.decisions().add(decision);
    }
  }
  return known_[relationship] = id;
}

void forget_dropped(Host& host) {
  if (!host.store.is_in_database()) return;
  const auto is_dropped = [&](const auto& record) {
    const Relationship& sides = record.relationship;
    return host.database.access(sides.dep, sides.attnums_read()) == Access::kDropped ||
           host.database.access(sides.ref, sides.ref_attnums) == Access::kDropped;
  };
  host.store.ids().remove({}, is_dropped, IfBusy::kSkip);
  host.store.decisions().remove({}, is_dropped, IfBusy::kSkip);
}

}  // namespace spind::app
