// Linked into the library only for "make fit" and bench/accuracy.sh.  In the server's data
// directory, it takes the model from probe.weights, if that exists, and writes the input to
// probe.recording.
#include <fstream>

#include "core/rank/suggestions.h"
#include "recording.h"
#include "weights_file.h"

namespace spind::bench {
namespace {

void probe(const rank::Facts& facts, std::span<const engine::Dependency> measured,
           rank::Model& model) {
  if (std::ifstream weights("probe.weights"); weights) model = read_model(weights);

  Recording recording{
      facts.schema, facts.catalog, facts.findings, {}, {measured.begin(), measured.end()}};
  for (const engine::Dependency& each : facts.findings.into_keys) {
    recording.into_keys.push_back(each);
  }
  std::ofstream file("probe.recording");
  Tape(file).move(recording);
}

[[maybe_unused]] const bool kIsInstalled = (rank::ranking_hook = probe) != nullptr;

}  // namespace
}  // namespace spind::bench
