#include "cluster/helper.hpp"

#include <deque>
#include <new>
#include <utility>

#include "cluster/packing.hpp"
#include "cluster/post.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::cluster {
namespace {

/// Unwinds an order whose result nobody wants any more.
struct Superseded {};

class Helper final : public Line, public Monitor {
 public:
  Helper(Post& post, const Staff& staff) : post_(post), staff_(staff) {}

  bool run() {
    constexpr double kSecondsBetweenLooks = 0.1;
    for (;;) {
      while (!next_) look_for_letter(kSecondsBetweenLooks);
      Letter letter = *std::exchange(next_, std::nullopt);
      remarks_.clear();
      order_ = letter.order;
      if (letter.kind == Kind::kLost) throw Error("{}", letter.body);
      if (letter.kind == Kind::kClose) return !letter.body.empty();
      if (letter.kind == Kind::kRecall) send(Kind::kRecalled);
      if (letter.kind == Kind::kLeave) send(Kind::kLeft);
      if (letter.kind == Kind::kPrepare || letter.kind == Kind::kOrder) obey(letter.body);
    }
  }

  void reply(std::string body) override { send(Kind::kReply, std::move(body)); }
  void note(std::string_view message) override { send(Kind::kNote, std::string(message)); }

  std::optional<std::string> remark(double seconds) override {
    if (remarks_.empty()) look_for_letter(seconds);
    if (remarks_.empty()) return std::nullopt;
    std::string body = std::move(remarks_.front());
    remarks_.pop_front();
    return body;
  }

 private:
  using Kind = Letter::Kind;

  /// An order ends with its service's letter. An empty one only readies the processors.
  void obey(std::string_view order) {
    try {
      if (!processors_) processors_ = staff_.equip(*this);
      if (order.empty()) return;
      services_.at(order.back())(order.substr(0, order.size() - 1), *this, *processors_);
    } catch (const Superseded&) {
    } catch (const Interrupted&) {
    } catch (const WrongResult& failure) {
      send(Kind::kWrongResult, failure.what());
    } catch (const std::bad_alloc&) {
      send(Kind::kFailure, "out of memory");
    } catch (const std::exception& failure) {
      send(Kind::kFailure, failure.what());
    }
  }

  void count(double steps) override {
    constexpr double kSecondsBetweenCounts = 0.5;
    steps_ += steps;
    if (since_count_.seconds() < kSecondsBetweenCounts) return;
    since_count_ = {};
    send(Kind::kProgress, pack(std::exchange(steps_, 0)));
  }

  bool stop_requested() override {
    while (look_for_letter(0)) continue;
    if (next_ && next_->kind != Kind::kRecall) throw Superseded{};
    return next_.has_value();
  }

  /// Takes none while one waits that ends the order.
  bool look_for_letter(double seconds) {
    if (staff_.signalled() && !std::exchange(signalled_, true)) send(Kind::kSignalled);
    auto letter = next_ ? std::nullopt : post_.for_helper().take(seconds);
    if (!letter) return false;
    if (letter->kind == Kind::kRemark) {
      remarks_.push_back(std::move(letter->body));
    } else {
      next_ = std::move(letter);
    }
    return true;
  }

  void send(Kind kind, std::string body = {}) { post_.send({kind, 0, order_, std::move(body)}); }

  Post& post_;
  const Staff& staff_;
  std::unique_ptr<Processors> processors_;
  std::map<char, Service> services_ = staff_.services;  // what they keep may need the processors
  std::uint64_t order_ = 0;
  std::optional<Letter> next_;
  std::deque<std::string> remarks_;
  double steps_ = 0;  // that the crew has yet to hear of
  Stopwatch since_count_;
  bool signalled_ = false;
};

}  // namespace

bool serve_on(Post& post, const Staff& staff) { return Helper(post, staff).run(); }

void serve(std::unique_ptr<Transport> transport, const Staff& staff) {
  Post post(std::move(transport), kPatienceSeconds);
  post.close(serve_on(post, staff));
}

}  // namespace limbsmith::cluster
