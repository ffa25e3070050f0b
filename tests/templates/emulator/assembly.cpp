// Runs the instructions of the arithmetic routines, for one thread or for a warp in lock step.

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "cuda.hpp"

namespace emulator {
namespace {

using Wide = std::uint64_t;
using Registers = std::vector<Wide>;

// The registers that every listing starts with. Its outputs follow, then its inputs.
enum : unsigned { kLane, kTrue, kCarry, kFirstOutput };

/// One lane's view of an instruction's operands, with vectors and addresses spelt out.
struct Operands {
  Wide* registers;
  const unsigned* numbers;
  std::size_t count;
  Wide& operator[](std::size_t i) const { return registers[numbers[i]]; }
  Wide& carry() const { return registers[kCarry]; }
};

using LaneStep = void (*)(Operands);
using WarpStep = void (*)(std::span<const Operands>);

constexpr Wide kSign = Wide{1} << 31;
constexpr Wide low(Wide x) { return x & 0xFFFFFFFF; }
constexpr Wide high(Wide x) { return x >> 32; }

void keep_carry(Operands o, Wide sum) {
  o.carry() = high(sum) & 1;
  o[0] = low(sum);
}

std::uint8_t* shared(Wide base, Wide offset, std::size_t bytes) {
  const Wide at = low(base + offset);
  if (at % bytes != 0 || at + bytes > shared_memory().size()) fail("a bad shared address");
  return &shared_memory()[at];
}

template <int Count, int Bytes = 4>
void load(Operands o) {
  const std::uint8_t* from = shared(o[Count], o[Count + 1], std::size_t{Count} * Bytes);
  for (int i = 0; i < Count; ++i, from += Bytes) std::memcpy(&(o[i] = 0), from, Bytes);
}

template <int Count, int Bytes = 4>
void store(Operands o) {
  std::uint8_t* to = shared(o[0], o[1], std::size_t{Count} * Bytes);
  for (int i = 0; i < Count; ++i, to += Bytes) std::memcpy(to, &o[2 + i], Bytes);
}

void permute(Operands o) {
  Wide result = 0;
  for (int i = 0; i < 4; ++i)
    result |= ((o[2] << 32 | o[1]) >> 8 * (o[3] >> 4 * i & 7) & 255) << 8 * i;
  o[0] = result;
}

void split(Operands o) {
  o[0] = low(o[2]);
  o[1] = high(o[2]);
}

const std::map<std::string, LaneStep> kLaneSteps{
    {"mov.u32", [](Operands o) { o[0] = o[1]; }},
    {"nothing", [](Operands /*o*/) {}},
    {"join.b64", [](Operands o) { o[0] = o[2] << 32 | o[1]; }},
    {"split.b64", split},
    {"add.u32", [](Operands o) { o[0] = low(o[1] + o[2]); }},
    {"addc.u32", [](Operands o) { o[0] = low(o[1] + o[2] + o.carry()); }},
    {"add.cc.u32", [](Operands o) { keep_carry(o, o[1] + o[2]); }},
    {"addc.cc.u32", [](Operands o) { keep_carry(o, o[1] + o[2] + o.carry()); }},
    {"sub.u32", [](Operands o) { o[0] = low(o[1] - o[2]); }},
    {"subc.u32", [](Operands o) { o[0] = low(o[1] - o[2] - o.carry()); }},
    {"sub.cc.u32", [](Operands o) { keep_carry(o, o[1] - o[2]); }},
    {"subc.cc.u32", [](Operands o) { keep_carry(o, o[1] - o[2] - o.carry()); }},
    {"mul.lo.u32", [](Operands o) { o[0] = low(o[1] * o[2]); }},
    {"mul.hi.u32", [](Operands o) { o[0] = high(o[1] * o[2]); }},
    {"mad.lo.u32", [](Operands o) { o[0] = low(o[1] * o[2] + o[3]); }},
    {"mad.hi.u32", [](Operands o) { o[0] = low(high(o[1] * o[2]) + o[3]); }},
    {"madc.hi.u32", [](Operands o) { o[0] = low(high(o[1] * o[2]) + o[3] + o.carry()); }},
    {"mad.lo.cc.u32", [](Operands o) { keep_carry(o, low(o[1] * o[2]) + o[3]); }},
    {"mad.hi.cc.u32", [](Operands o) { keep_carry(o, high(o[1] * o[2]) + o[3]); }},
    {"madc.lo.cc.u32", [](Operands o) { keep_carry(o, low(o[1] * o[2]) + o[3] + o.carry()); }},
    {"madc.hi.cc.u32", [](Operands o) { keep_carry(o, high(o[1] * o[2]) + o[3] + o.carry()); }},
    {"mad.wide.u32", [](Operands o) { o[0] = o[1] * o[2] + o[3]; }},
    {"min.u32", [](Operands o) { o[0] = std::min(o[1], o[2]); }},
    {"max.s32", [](Operands o) { o[0] = std::max(o[1] ^ kSign, o[2] ^ kSign) ^ kSign; }},
    {"and.b32", [](Operands o) { o[0] = o[1] & o[2]; }},
    {"or.b32", [](Operands o) { o[0] = o[1] | o[2]; }},
    {"xor.b32", [](Operands o) { o[0] = o[1] ^ o[2]; }},
    {"shl.b32", [](Operands o) { o[0] = low(o[1] << o[2]); }},
    {"shr.u32", [](Operands o) { o[0] = o[1] >> o[2]; }},
    {"shr.s32", [](Operands o) { o[0] = low(static_cast<std::int32_t>(o[1]) >> o[2]); }},
    {"shf.l.wrap.b32", [](Operands o) { o[0] = high((o[2] << 32 | o[1]) << o[3] % 32); }},
    {"bfe.u32", [](Operands o) { o[0] = o[1] >> o[2] & ((Wide{1} << o[3]) - 1); }},
    {"prmt.b32", permute},
    {"setp.eq.u32", [](Operands o) { o[0] = Wide{o[1] == o[2]}; }},
    {"setp.ne.u32", [](Operands o) { o[0] = Wide{o[1] != o[2]}; }},
    {"setp.lt.u32", [](Operands o) { o[0] = Wide{o[1] < o[2]}; }},
    {"setp.gt.u32", [](Operands o) { o[0] = Wide{o[1] > o[2]}; }},
    {"setp.ge.u32", [](Operands o) { o[0] = Wide{o[1] >= o[2]}; }},
    {"selp.u32", [](Operands o) { o[0] = o[3] != 0 ? o[1] : o[2]; }},
    {"ld.shared.u8", load<1, 1>},
    {"ld.shared.u32", load<1>},
    {"ld.shared.v2.u32", load<2>},
    {"ld.shared.v4.u32", load<4>},
    {"st.shared.u8", store<1, 1>},
    {"st.shared.u32", store<1>},
    {"st.shared.v2.u32", store<2>},
    {"st.shared.v4.u32", store<4>},
};

/// Sets the first `Count` operands of each lane, once all lanes have read theirs.
template <int Count, class Result>
void set_all(std::span<const Operands> warp, Result result) {
  std::array<std::array<Wide, Count>, kWarpLanes> results{};
  for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
    for (unsigned i = 0; i < Count; ++i) results[lane][i] = result(lane, i);
  }
  for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
    for (unsigned i = 0; i < Count; ++i) warp[lane][i] = results[lane][i];
  }
}

void shuffle(std::span<const Operands> warp) {
  set_all<1>(warp, [&](unsigned lane, unsigned /*i*/) {
    const Wide kept = warp[lane][3] >> 8;
    return warp[(lane & kept) | (warp[lane][2] % kWarpLanes & ~kept)][1];
  });
}

void ballot(std::span<const Operands> warp) {
  Wide votes = 0;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane) votes |= warp[lane][1] << lane;
  for (const Operands& o : warp) o[0] = votes;
}

void load_matrices(std::span<const Operands> warp) {
  set_all<4>(warp, [&](unsigned lane, unsigned i) {
    const Operands& row = warp[8 * i + lane / 4];
    Wide word = 0;
    std::memcpy(&word, shared(row[4], row[5], 16) + std::size_t{4} * (lane % 4), 4);
    return word;
  });
}

void multiply_bytes(std::span<const Operands> warp) {
  set_all<4>(warp, [&](unsigned lane, unsigned i) {
    Wide sum = warp[lane][10 + i];
    for (unsigned k = 0; k < 8; ++k) {
      const Wide a = warp[lane / 4 * 4 + k % 4][4 + i / 2 + k / 4 * 2];
      const Wide b = warp[(lane % 4 * 2 + i % 2) * 4 + k % 4][8 + k / 4];
      for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
    }
    return low(sum);
  });
}

/// One warp's 16 rows of a wgmma without swizzling. The sums, four words, the descriptor, and
/// whether to keep the sums.
void multiply_by_shared_bytes(std::span<const Operands> warp) {
  const std::size_t sums = warp[0].count - 6;
  const auto field = [&](int first) { return 16 * (warp[0][sums + 4] >> first & 0x3FFF); };
  std::array<std::array<std::uint8_t, 32>, 16> rows{};
  for (std::size_t lane = 0; lane < kWarpLanes; ++lane) {
    for (std::size_t i = 0; i < 4; ++i) {
      std::memcpy(&rows[lane / 4 + i % 2 * 8][i / 2 * 16 + lane % 4 * 4], &warp[lane][sums + i], 4);
    }
  }
  for (std::size_t lane = 0; lane < kWarpLanes; ++lane) {
    for (std::size_t i = 0; i < sums; ++i) {
      const auto& row = rows[lane / 4 + i / 2 % 2 * 8];
      const Wide column = field(0) + i / 4 * field(32) + 16 * (lane % 4 * 2 + i % 2);
      Wide sum = warp[lane][sums + 5] != 0 ? warp[lane][i] : 0;
      for (std::size_t half = 0; half < 2; ++half) {
        const std::uint8_t* weights = shared(column, half * field(16), 16);
        sum = std::inner_product(weights, weights + 16, &row[16 * half], sum);
      }
      warp[lane][i] = low(sum);
    }
  }
}

const std::map<std::string, WarpStep> kWarpSteps{
    {"wgmma", multiply_by_shared_bytes},
    {"shfl.sync.idx.b32", shuffle},
    {"vote.sync.ballot.b32", ballot},
    {"bar.warp.sync", [](std::span<const Operands> /*warp*/) {}},
    {"ldmatrix.sync.aligned.m8n8.x4.shared.b16", load_matrices},
    {"mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32", multiply_bytes},
};

/// With neither step, it is a branch to the instruction that its operand counts.
struct Instruction {
  LaneStep in_lane = nullptr;
  WarpStep in_warp = nullptr;
  unsigned guard = kTrue;
  std::vector<unsigned> operands;
};

template <class Item>
std::vector<Item> read_list(std::istream& text) {
  std::size_t size = 0;
  text >> size;
  std::vector<Item> items(size);
  for (Item& item : items) text >> item;
  return items;
}

}  // namespace

struct Assembly::Program {
  Registers initial;
  std::vector<Instruction> instructions;
  bool needs_warp = false;

  void execute(std::span<void*> lanes) const {
    std::array<Operands, kWarpLanes> views{};
    const std::span warp(views.data(), lanes.size());
    for (std::size_t i = 0; i < warp.size(); ++i) warp[i].registers = static_cast<Wide*>(lanes[i]);
    for (std::size_t next = 0; next < instructions.size();) {
      const Instruction& instruction = instructions[next++];
      for (Operands& o : warp) {
        o.numbers = instruction.operands.data();
        o.count = instruction.operands.size();
        if (instruction.in_lane != nullptr && o.registers[instruction.guard] != 0) {
          instruction.in_lane(o);
        }
      }
      if (instruction.in_warp != nullptr) {
        instruction.in_warp(warp);
      } else if (instruction.in_lane == nullptr && warp[0].registers[instruction.guard] != 0) {
        next = warp[0][0];
      }
    }
  }
};

Assembly::Assembly(const char* listing) : program_(std::make_unique<Program>()) {
  std::istringstream text(listing);
  program_->initial = read_list<Wide>(text);
  for (std::string opcode; text >> opcode;) {
    Instruction& instruction = program_->instructions.emplace_back();
    text >> instruction.guard;
    instruction.operands = read_list<unsigned>(text);
    if (kLaneSteps.contains(opcode)) {
      instruction.in_lane = kLaneSteps.at(opcode);
    } else if (kWarpSteps.contains(opcode)) {
      instruction.in_warp = kWarpSteps.at(opcode);
      program_->needs_warp = true;
    } else if (opcode != "bra.uni") {
      fail(opcode.c_str());
    }
  }
}

Assembly::~Assembly() = default;

void Assembly::run(std::initializer_list<unsigned*> outputs,
                   std::initializer_list<unsigned> inputs) const {
  Registers registers = program_->initial;
  registers[kLane] = threadIdx.x % kWarpLanes;
  std::ranges::copy(inputs, &registers[kFirstOutput + outputs.size()]);
  void* own = registers.data();
  if (program_->needs_warp) {
    meet(this, own, [&](std::span<void*> lanes) { program_->execute(lanes); });
  } else {
    program_->execute({&own, 1});
  }
  const Wide* result = &registers[kFirstOutput];
  for (unsigned* output : outputs) *output = static_cast<unsigned>(*result++);
}

}  // namespace emulator
