#pragma once

#include <memory>

#include "ecm/backends/backend.hpp"
#include "ecm/stages/scalar.hpp"

namespace limbsmith::ecm {

/// What is worth keeping from one batch to the next.
class Workbench {
 public:
  ScalarPieces& pieces() { return pieces_; }

  Backend& backend_at(Placement where, int threads) {
    if (!backend_ || image_ != where.image) {
      backend_ = make_backend(where, threads);
      image_ = where.image;
    }
    return *backend_;
  }

 private:
  ScalarPieces pieces_;
  std::unique_ptr<Backend> backend_;
  const gpu::Image* image_ = nullptr;
};

}  // namespace limbsmith::ecm
