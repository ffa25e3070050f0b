#include "gpu/image_store.hpp"

#include "support/checksum.hpp"

namespace limbsmith::gpu {

ImageStore::ImageStore(ImageSources sources, int architecture, Monitor& monitor)
    : sources_(std::move(sources)),
      architecture_(architecture),
      monitor_(monitor),
      cache_(sources_.cache) {}

bool ImageStore::is_at_hand(const Image& image) {
  if (image.is_embedded_for(architecture_)) return true;
  obstacle();
  const std::string entry = entry_for(image);
  return checked_.contains(entry) || cache_.contains(entry);
}

Images ImageStore::in_memory(std::string_view name, int words) const {
  Images found;
  for (const Image& image : sources_.images) {
    if (image.is_embedded_for(architecture_)) found.push_back(&image);
  }
  for (const auto& [entry, image] : checked_) found.push_back(image);
  std::erase_if(found, [&](const Image* image) {
    return image->name != name || image->field.words < words || !image->field.fixed_modulus.empty();
  });
  return found;
}

const Image& ImageStore::fetch(const Image& image, const Check& check) {
  if (image.is_embedded_for(architecture_)) return image;
  obstacle();
  const std::string entry = entry_for(image);
  if (const auto known = checked_.find(entry); known != checked_.end()) return *known->second;

  const auto accept = [&](std::string code) {
    Fetched& fetched = fetched_.emplace_back(Fetched{std::move(code), image});
    fetched.image.architectures = {};
    fetched.image.code = fetched.code.data();
    check(fetched.image);
    checked_[entry] = &fetched.image;
    return fetched.code;
  };
  const auto may_stop = [&] { monitor_.advance(0); };
  const auto compile = [&] {
    if (!obstacle().empty()) throw Error("{}", obstacle());
    monitor_.note(fmt::format("compiling the kernel {} for sm_{}", image.id, architecture_));
    return accept(sources_.compiler->compile(image, architecture_, may_stop));
  };
  std::string code = cache_.get(entry, compile, may_stop);
  if (!checked_.contains(entry)) {
    try {
      accept(std::move(code));
    } catch (const Error&) {
      cache_.remove(entry);
      throw;
    }
  } else if (!cache_.fault().empty()) {
    monitor_.note("the next run must compile it again, since " + cache_.fault());
  }
  return *checked_[entry];
}

const std::string& ImageStore::obstacle() {
  if (!obstacle_) {
    try {
      compiler_version_ = sources_.compiler->version();
      obstacle_.emplace();
    } catch (const Error& error) {
      obstacle_ = error.what();
    }
  }
  return *obstacle_;
}

std::string ImageStore::entry_for(const Image& image) const {
  const std::string_view modulus = image.field.fixed_modulus;
  return fmt::format("{}{}-sm_{}-{:015x}.image", image.id, modulus.empty() ? "" : "_fixed",
                     architecture_, checksum_of_bytes(compiler_version_ + std::string(modulus)));
}

}  // namespace limbsmith::gpu
