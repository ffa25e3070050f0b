#include "gpu/kernel_provider.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/checksum.hpp"

namespace limbsmith::gpu {
namespace {

constexpr double kFullCard = WorkEstimate::kUnlimited;

/// As 2^k - 1 and most curves' primes. Its words that are all ones or all zeros need no multiply.
bool is_sparse(const Integer& n) {
  std::vector<std::uint32_t> words(words_for(NTL::NumBits(n)));
  to_words(words, n);
  const auto dense =
      std::ranges::count_if(words, [](auto word) { return word != 0 && word != ~0U; });
  return 3 * dense <= std::ssize(words);
}

/// One that fills the image's lazy form, unless the image has its own.
Integer modulus_to_try(const Image& image) {
  if (!image.field.fixed_modulus.empty()) return from_digits(image.field.fixed_modulus, 16);
  Random random(1);
  return random_odd(long{kWordBits} * std::max(image.field.words, 1) - 2, random);
}

std::string label_of(const Image* image) { return image->field.name(); }

}  // namespace

KernelProvider::KernelProvider(Device& device, const ImageSources& sources, Monitor& monitor)
    : device_(device),
      card_(device.card()),
      images_(sources.images),
      monitor_(monitor),
      store_(sources, card_.architecture, monitor) {}

KernelProvider::~KernelProvider() {
  for (const auto& [entry, seconds] : losses_) store_.cache().write(entry, fmt::to_string(seconds));
}

const Image* KernelProvider::get(const WorkEstimate& work) {
  const Images exact = candidates(images_, work.kernel.name, work.words, card_, work.chains);
  const Image& best = *ideal(exact, card_, work.batch);
  if (&best == ideal(exact, card_, kFullCard)) {
    if (const Image* timed = timed_choice(work, exact, best)) return timed;
  }
  if (store_.is_at_hand(best)) {
    if (const Image* image = try_get(best, work.kernel)) return image;
  }

  const Image* other = best_at_hand(work, exact);
  double other_seconds = WorkEstimate::kUnlimited;
  if (other != nullptr) {
    const double ratio =
        step_seconds(*other, card_, work.batch) / step_seconds(best, card_, work.batch);
    other_seconds = work.gpu_seconds * std::max(1.0, ratio);
  }
  if (repays_compiling(best, std::min(other_seconds, work.cpu_seconds) - work.gpu_seconds)) {
    if (const Image* image = try_get(best, work.kernel)) return image;
  }
  return other != nullptr && other_seconds <= work.cpu_seconds ? try_get(*other, work.kernel)
                                                               : nullptr;
}

const Image& KernelProvider::get(const Image& image, const KernelKind& kernel) {
  return store_.fetch(image, [&](const Image& fetched) {
    if (kernel.check != nullptr) kernel.check({&device_, &fetched}, modulus_to_try(fetched));
  });
}

bool KernelProvider::serves(std::string_view name, int words) {
  return words <= most_words(images_, name) &&
         (!store_.in_memory(name, words).empty() || obstacle().empty());
}

const Image* KernelProvider::try_get(const Image& image, const KernelKind& kernel) {
  if (!store_.is_at_hand(image) && !obstacle().empty()) return nullptr;
  try {
    return &get(image, kernel);
  } catch (const Interrupted&) {
    throw;
  } catch (const WrongResult&) {
    throw;
  } catch (const Error& error) {
    store_.give_up_compiling(error.what());
    monitor_.note(fmt::format("there is no kernel {}: {}", image.id, error.what()));
    return nullptr;
  }
}

const Image* KernelProvider::best_at_hand(const WorkEstimate& work, const Images& exact) {
  Images all = store_.in_memory(work.kernel.name, work.words);
  std::erase_if(all, [&](const Image* image) { return !suits(*image, work.chains); });
  std::ranges::copy_if(exact, std::back_inserter(all),
                       [&](const Image* image) { return store_.is_at_hand(*image); });
  return fastest(all, card_, work.batch);
}

/// One short job does not, but many do, even in as many processes.
bool KernelProvider::repays_compiling(const Image& image, double saving) {
  if (!(saving > 0)) return false;  // also if both times are infinite
  const std::string entry = fmt::format("{}-sm_{}.loss", image.id, card_.architecture);
  const auto [loss, is_new] = losses_.try_emplace(entry);
  if (is_new) loss->second = std::atof(store_.cache().read(entry).value_or("0").c_str());
  const bool was_due = !is_new && loss->second >= compile_seconds(image);
  loss->second += std::min(saving, compile_seconds(image));
  if (loss->second < compile_seconds(image)) return false;
  if (!obstacle().empty()) {
    if (!was_due) monitor_.note(fmt::format("there is no kernel {}: {}", image.id, obstacle()));
    return false;
  }
  losses_.erase(loss);
  store_.cache().remove(entry);
  return true;
}

const Image* KernelProvider::timed_choice(const WorkEstimate& work, const Images& exact,
                                          const Image& favourite) {
  constexpr double kSecondsToTime = 1;
  constexpr double kMostShareOfAJob = 0.1;
  Images rivals = worth_timing(work, exact, favourite);
  if (rivals.size() == 1) return nullptr;
  std::string key = fmt::format("{} {}", generator_digest(), card_.name);
  for (const Image* each : rivals)
    key += fmt::format(" {} {}", each->id, each->field.fixed_modulus);
  const std::string entry = fmt::format("{}-sm_{}-{:015x}.choice", favourite.id, card_.architecture,
                                        checksum_of_bytes(key));
  const Image*& winner = timed_[entry];
  if (winner != nullptr) return winner;

  const auto named = [&](const std::string& label) -> const Image* {
    const auto found = std::ranges::find(rivals, label, label_of);
    return found != rivals.end() && store_.is_at_hand(**found) ? try_get(**found, work.kernel)
                                                               : nullptr;
  };
  if (const auto label = store_.cache().read(entry)) {
    if ((winner = named(*label)) != nullptr) return winner;
    store_.cache().remove(entry);  // its image has left the cache
  }
  double wait = 0;
  for (const Image* each : rivals) {
    wait += kSecondsToTime + (store_.is_at_hand(*each) ? 0 : compile_seconds(*each));
  }
  if (wait > kMostShareOfAJob * work.gpu_seconds || !obstacle().empty()) return nullptr;

  const auto time_all = [&] {
    std::pair<double, std::string> best;
    for (const Image* each : rivals) {
      const Image* image = try_get(*each, work.kernel);
      if (image == nullptr) continue;
      monitor_.note(fmt::format("timing {} on the {}", label_of(image), card_.name));
      monitor_.advance(0);
      best = std::max(
          best, {work.kernel.rate({&device_, image}, modulus_to_try(*image)), label_of(image)});
    }
    return best.second;
  };
  return winner = named(store_.cache().get(entry, time_all, [&] { monitor_.advance(0); }));
}

Images KernelProvider::worth_timing(const WorkEstimate& work, const Images& exact,
                                    const Image& favourite) {
  constexpr double kFarthestRival = 2.5;
  constexpr std::size_t kMostRivals = 4;
  Images rivals{&favourite};
  if (work.kernel.rate == nullptr) return rivals;
  if (card_.architecture != measured_architecture()) {
    const auto seconds = [&](const Image* image) { return step_seconds(*image, card_, kFullCard); };
    rivals = exact;
    std::ranges::stable_sort(rivals, {}, seconds);
    std::erase_if(rivals, [&](const Image* each) {
      return seconds(each) > kFarthestRival * seconds(&favourite);
    });
    rivals.resize(std::min(rivals.size(), kMostRivals));
  }
  const auto plain = std::ranges::find(exact, "cios", label_of);
  if (plain != exact.end() && favourite.scope.may_fix_modulus && work.modulus &&
      is_sparse(*work.modulus)) {
    const std::string key = fmt::format("{} {}", (*plain)->id, to_digits(*work.modulus, 16));
    auto& [text, fixed] = *fixed_.try_emplace(key, **plain).first;
    fixed.field.fixed_modulus = std::string_view(text).substr(text.find(' ') + 1);
    fixed.cost = favourite.cost;
    fixed.architectures = {};
    fixed.code = nullptr;
    rivals.push_back(&fixed);
  }
  return rivals;
}

}  // namespace limbsmith::gpu
