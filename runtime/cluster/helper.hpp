#pragma once

// The working side of every rank, rank 0 included: it does one order of the crew at a time.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/transport.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::cluster {

class Post;

/// An order's way back to the crew.
class Line {
 public:
  virtual ~Line() = default;

  virtual void reply(std::string body) = 0;
  /// The crew's next remark on this order, if one comes within that time.
  virtual std::optional<std::string> remark(double seconds) = 0;
};

/// Does one order, and calls the processors' monitor often, from its own thread. That throws
/// Interrupted when the crew wants what there is so far, and a type of its own if it wants nothing.
using Service = std::function<void(std::string_view order, Line& line, Processors& processors)>;

/// What a rank can do, and with what.
struct Staff {
  std::map<char, Service> services;  ///< by the letter that an order names
  /// Called once, when the crew has work in sight. A failure goes to the crew.
  std::function<std::unique_ptr<Processors>(Monitor& monitor)> equip;
  /// Whether this process has been asked to stop. Rank 0 is told, and decides.
  std::function<bool()> signalled = [] { return false; };
};

/// Works for rank 0 until that ends the job. Throws Error if rank 0 is lost.
void serve(std::unique_ptr<Transport> transport, const Staff& staff);

/// The same on an open post, which it leaves open. Returns whether all ranks have left.
bool serve_on(Post& post, const Staff& staff);

}  // namespace limbsmith::cluster
