#include "pg/cache/manifest.h"

#include <fstream>
#include <sstream>

#include "pg/guard.h"

extern "C" {
#include "access/xlog.h"
#include "utils/guc.h"
}

namespace spind::pg {
namespace {

// Raise it with any change to the manifest, the engine's files, its findings or a value's token.
constexpr std::uint32_t kCacheFormat = 1;

// Even a minor release of the server may print a value otherwise.
engine::Token version() {
  const char* server = guarded([] { return GetConfigOption("server_version_num", false, false); });
  return engine::digest_of(kCacheFormat, std::string(SPIND_VERSION), std::string(server),
                           GetSystemIdentifier(), MyDatabaseId);
}

struct Header {
  engine::Token version;
  engine::Token checksum;

  bool operator==(const Header&) const = default;
};

Header header_for(std::span<const std::byte> body) {
  return {version(), engine::fingerprint(body.data(), body.size(), 0)};
}

}  // namespace

std::optional<Manifest> read_manifest(const std::string& directory) {
  std::ostringstream contents;
  contents << std::ifstream(directory + '/' + kManifestName, std::ios::binary).rdbuf();
  std::span<const std::byte> bytes = std::as_bytes(std::span(contents.view()));
  Header header{};
  if (bytes.size() < sizeof header) return std::nullopt;
  engine::unpack(bytes, header);
  if (header != header_for(bytes)) return std::nullopt;
  Manifest manifest;
  engine::unpack(bytes, manifest);
  return manifest;
}

// One that is half written has a wrong checksum.
bool write_manifest(const std::string& directory, const Manifest& manifest) {
  engine::Bytes body;
  engine::pack(manifest, body);
  const Header header = header_for(body);
  std::ofstream file(directory + '/' + kManifestName, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&header), sizeof header);
  file.write(reinterpret_cast<const char*>(body.data()), std::ssize(body));
  file.close();
  return file.good();
}

}  // namespace spind::pg
