#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace limbsmith::gpu {

/// What a block of a field's kernels needs.
struct SharedMemory {
  std::size_t table_bytes = 0;
  std::size_t thread_bytes = 0;

  std::size_t bytes(int threads) const { return table_bytes + threads * thread_bytes; }
};

/// The field that an image's kernels were instantiated for.
struct FieldShape {
  int words = 0;  ///< 0 for kernels that use no field
  std::string_view strategy;
  int lanes = 1;  ///< threads to a value
  std::string_view modulus_source;
  SharedMemory shared_memory{};
  int least_block = 32;  ///< a block's threads are a multiple of this
  /// If not 0, kernels keep a value in a form of their own with this many words. They then take and
  /// give plain numbers, and each conversion costs several products.
  int form_words = 0;
  std::string_view fixed_modulus{};  ///< in hexadecimal, if it is compiled in at a job's request

  bool is_positional() const { return form_words == 0; }
  int stored_words() const { return is_positional() ? words : form_words; }

  /// As the generator's --strategy takes it.
  std::string name() const;
};

/// How fast the generator's measurements say that an image is.
struct KernelCost {
  double busy_seconds = 0;   ///< a full multiprocessor's, for one step of one value
  double least_seconds = 0;  ///< for a step, however few the values
};

/// Where an image is a candidate. It can also take any narrower number.
struct ImageScope {
  int least_words = 0;
  int most_words = 0;
  int oldest_architecture = 0;
  bool preferred = true;  ///< by -Dstrategy
  bool may_fix_modulus = false;
  bool is_architecture_specific = false;  ///< no later architecture runs it
};

/// A kernel of the catalogue, for one field.
struct Image {
  std::string_view name;  ///< the kernel's, such as "ecm"
  FieldShape field;
  KernelCost cost{};
  ImageScope scope{};
  std::string_view id{};                 ///< the generator's name for it
  std::span<const int> architectures{};  ///< that the build has embedded code for
  const void* code = nullptr;            ///< null if it has yet to be compiled

  bool is_embedded_for(int architecture) const;
};

/// Whether a job has enough products between its conversions for a field that is not positional.
enum class Chains { kLong, kShort };

/// Numbers of the same class share batches. It is the narrowest built width that holds `words`,
/// or beyond those one of four to an octave.
int width_class(std::string_view name, int words);

// The generator defines these.

/// Every image that it can make for the runtime. Empty in a build without CUDA.
std::span<const Image> runtime_images();
/// Changes with anything in the generator or the templates.
std::string_view generator_digest();
/// In words.
int widest_field();
int oldest_architecture();
/// That of the card on which the costs were measured.
int measured_architecture();
/// The shared memory that a block may have.
std::size_t shared_bytes_of(int architecture);

}  // namespace limbsmith::gpu
