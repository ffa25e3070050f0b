#pragma once

#include <optional>

#include "gpu/array.hpp"
#include "gpu/field.hpp"
#include "kernels/rns_tables.hpp"

namespace limbsmith::gpu {

/// The first parameter of an image's kernels, for a modulus that all their values share. If the
/// field is not positional, that is the address of tables which a launch makes here.
class SharedModulus {
 public:
  SharedModulus(Placement where, Form form) : shape_(where.image->field), form_(form) {
    if (shape_.is_positional()) return;
    make_tables_.emplace(where, kTableEntry);
    tables_.emplace(*where.device, shape_.shared_memory.table_bytes / sizeof(std::uint32_t));
  }

  /// Valid until the next call. Throws as Field's constructor does.
  FieldParameters parameters_for(const Integer& n) {
    if (!make_tables_) return Field(shape_, form_, n).parameters();
    (*make_tables_)(1, Field(shape_, Form::kReduced, n).parameters(), {tables_->get()});
    return FieldParameters::at(tables_->get());
  }

 private:
  FieldShape shape_;
  Form form_;
  std::optional<Launcher<TableArgs>> make_tables_;
  std::optional<Array<std::uint32_t>> tables_;
};

}  // namespace limbsmith::gpu
