#include "core/app/scan/phase_clock.h"

#include <utility>

#include "core/model/json.h"

namespace spind::app {
namespace {

double seconds(PhaseClock::Clock::duration time) {
  return static_cast<double>(std::chrono::round<std::chrono::milliseconds>(time).count()) / 1000;
}

}  // namespace

void PhaseClock::enter(engine::Phase phase) {
  const Clock::time_point now = Clock::now();
  spent_[static_cast<std::size_t>(phase_)] += now - std::exchange(since_, now);
  phase_ = phase;
}

std::string PhaseClock::as_json() {
  enter(phase_);
  model::JsonObject json;
  Clock::duration total{};
  for (std::size_t phase = 0; phase < spent_.size(); ++phase) {
    json.add(kPhaseNames[phase], seconds(spent_[phase]));
    total += spent_[phase];
  }
  json.add("serial", seconds(total - divisible_));
  return json.text();
}

}  // namespace spind::app
