#include "cryptonight/inputs.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include "common/input_file.hpp"
#include "cryptonight/hex_reader.hpp"

namespace limbsmith::app {
namespace {

constexpr std::streamsize kPieceBytes = 1 << 16;

/// Zero if the file has no size, as a pipe has none.
double size_of(const std::string& file) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(file, failure);
  return failure || file == "-" ? 0 : static_cast<double>(size);
}

void read_whole(const std::string& file, InputQueue& queue) {
  const auto stream = open_input(file);
  double left = size_of(file);
  cryptonight::Sponge sponge;
  std::vector<std::uint8_t> piece(kPieceBytes);
  while (stream->good()) {
    const auto size = stream->read(reinterpret_cast<char*>(piece.data()), kPieceBytes).gcount();
    if (stream->bad()) {
      throw Error("cannot read {}: {}", file, std::generic_category().message(errno));
    }
    sponge.absorb(std::span(piece).first(size));
    left = std::max(0.0, left - static_cast<double>(size));
    queue.record_reading(static_cast<double>(size), left);
  }
  queue.push({file, 0, sponge.finish(), {}});
}

void read_lines(const std::string& file, InputQueue& queue) {
  const auto stream = open_input(file);
  const std::string place = file == "-" ? "" : file + ": ";
  for (cryptonight::HexReader reader(*stream);;) {
    try {
      const auto input = reader.next();
      if (!input) return;
      queue.push(
          {file, input->line, cryptonight::absorbed(input->bytes), {}, input->bytes.empty()});
    } catch (const BadLine& error) {
      queue.push({file, 0, {}, place + error.what()});
    } catch (const Error& error) {
      throw Error("{}{}", place, error.what());
    }
  }
}

}  // namespace

std::shared_ptr<InputQueue> start_reading(std::vector<std::string> files, bool hex) {
  auto queue = std::make_shared<InputQueue>();
  std::thread([queue, files = std::move(files), hex] {
    for (const std::string& file : files) {
      try {
        hex ? read_lines(file, *queue) : read_whole(file, *queue);
      } catch (const std::exception& error) {
        queue->push({file, 0, {}, error.what()});
      }
    }
    queue->close();
  }).detach();
  return queue;
}

}  // namespace limbsmith::app
