#include "cryptonight/ends.hpp"

#include "cryptonight/finalisers.hpp"

namespace limbsmith::cryptonight {
namespace {

constexpr std::size_t kTextWord = 8;

}  // namespace

Registers<Block> registers_of(const State& state) {
  const Bytes bytes = bytes_of(state);
  Registers<Block> registers{};
  expand_key(registers.fill_keys, bytes.first(32));
  expand_key(registers.fold_keys, bytes.subspan(32, 32));
  std::memcpy(registers.fill_text, &state[kTextWord], sizeof registers.fill_text);
  std::memcpy(registers.fold_text, &state[kTextWord], sizeof registers.fold_text);
  registers.a = read_at<Block>(bytes, 0) ^ read_at<Block>(bytes, 32);
  registers.b = read_at<Block>(bytes, 16) ^ read_at<Block>(bytes, 48);
  return registers;
}

Digest digest_of(State state, const Registers<Block>& folded) {
  constexpr std::array kFinalisers{blake_256, groestl_256, jh_256, skein_512_256};
  std::memcpy(&state[kTextWord], folded.fold_text, sizeof folded.fold_text);
  permute(state);
  return kFinalisers[state[0] % kFinalisers.size()](bytes_of(state));
}

}  // namespace limbsmith::cryptonight
