#include "cluster/packing.hpp"

#include "support/error.hpp"

namespace limbsmith::cluster {
namespace {

void require_well_formed(bool condition) {
  if (!condition) throw WrongResult("a message is malformed");
}

}  // namespace

void Archive::require_end() const { require_well_formed(unread_.empty()); }

void Archive::move(Integer& value) {
  int sign = static_cast<int>(NTL::sign(value));
  std::vector<std::uint32_t> words(words_for(NTL::NumBits(value)));
  to_words(words, value);
  (*this)(sign, words);
  if (reading_) value = sign < 0 ? -from_words(words) : from_words(words);
}

void Archive::move_bytes(void* data, std::size_t size) {
  if (size == 0) return;
  if (!reading_) {
    written_.append(static_cast<const char*>(data), size);
    return;
  }
  require_well_formed(size <= unread_.size());
  unread_.remove_prefix(unread_.copy(static_cast<char*>(data), size));
}

std::size_t Archive::move_count(std::size_t count, std::size_t least_bytes_each) {
  move(count);
  require_well_formed(!reading_ || count <= unread_.size() / least_bytes_each);
  return count;
}

}  // namespace limbsmith::cluster
