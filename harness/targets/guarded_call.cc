#include "harness/targets/guarded_call.h"

#include "harness/targets/fill.h"
#include "model/node.h"

namespace litecheck::harness {
namespace {

using Kind = Outcome::Kind;
using Role = Piece::Role;

constexpr size_t kGuardBytes = BufferLayout::kAtEnd;

constexpr size_t round_down(size_t value, size_t power_of_two) {
  return value & ~(power_of_two - 1);
}
constexpr size_t round_up(size_t value, size_t power_of_two) {
  return round_down(value + power_of_two - 1, power_of_two);
}

// Outputs have bytes of their own, so that copying stale scratch does not look like not writing.
struct Fills {
  Fill outputs;
  Fill others;

  [[nodiscard]] Fills inverse() const { return {outputs.inverse(), others.inverse()}; }
  [[nodiscard]] Fill of(const Piece& piece) const {
    return piece.role == Role::kOutput ? outputs : others;
  }
};

Outcome fault(Kind kind, std::string detail) { return {.kind = kind, .detail = std::move(detail)}; }

Outcome with_moved(Outcome aligned, Outcome moved) {
  aligned.moved = std::make_shared<const Outcome>(std::move(moved));
  return aligned;
}

class GuardedCall {
 public:
  GuardedCall(const Subgraph* graph, std::span<const Piece> pieces, const MemoryNeeds& needs,
              Memory& memory, const PlacedCall& call)
      : graph_(graph),
        pieces_(pieces),
        needs_(needs),
        memory_(memory),
        call_(call),
        first_output_(static_cast<size_t>(std::ranges::find(pieces, Role::kOutput, &Piece::role) -
                                          pieces.begin())),
        plots_(pieces.size()),
        addresses_(pieces.size()) {}

  Outcome run(const BufferLayout& layout) {
    const Fills fill{Fill(layout.fill), Fill(static_cast<uint8_t>(layout.fill + 1))};
    Outcome first = attempt(nullptr, fill);
    if (first.kind != Kind::kDone) return first;
    collect_outputs(first);
    Outcome second = attempt(&layout, fill.inverse());
    if (second.kind == Kind::kRefused) return with_moved(std::move(first), std::move(second));
    if (second.kind != Kind::kDone) return second;
    if (repeats(first, second)) return first;
    collect_outputs(second);

    // Runtimes leave its empty slots as the arena had them, so both results are judged instead.
    if (first_output_ == pieces_.size() && graph_ != nullptr &&
        std::ranges::contains(graph_->operators, OpCode::TFLite_Detection_PostProcess,
                              &Operator::code))
      return with_moved(std::move(first), std::move(second));
    // Only the bytes around them change in this one, and that is never a reason to differ.
    Outcome third = attempt(nullptr, fill.inverse());
    if (third.kind != Kind::kDone && third.kind != Kind::kRefused) return third;
    if (third.kind == Kind::kRefused)
      return fault(Kind::kMemoryDependent,
                   "it refuses a call that it took before: " + third.detail);
    if (!repeats(first, third)) {
      // What is computed from stale bytes can equal the fill by chance, so only the outputs' changes now.
      Outcome fourth = attempt(nullptr, {fill.outputs.inverse(), fill.others});
      if (fourth.kind == Kind::kDone) collect_outputs(fourth);
      return (fourth.kind == Kind::kDone ? find_unwritten(first, fourth, fill.outputs) : std::nullopt)
          .value_or(fault(Kind::kMemoryDependent,
                          "its results change from call to call: they depend on what scratch, the "
                          "output or the bytes around a buffer held, or on an earlier call"));
    }
    // A kernel may round or add up differently on an aligned path, so both results can be right.
    return with_moved(std::move(first), std::move(second));
  }

 private:
  [[nodiscard]] bool runs_in_place(const BufferLayout* layout) const {
    if (needs_.in_place != InPlace::kMay) return needs_.in_place == InPlace::kMust;
    const Node node = only_node(*graph_);
    return layout != nullptr && layout->in_place != 0 && node.input(0).shape == node.output().shape;
  }

  // Unless it is moved, at the very start of its memory.
  [[nodiscard]] Plot plot_for(const Piece& piece, size_t size, const BufferLayout* layout) const {
    const size_t granule = std::max(kGuardBytes, needs_.alignment);
    const size_t alignment = std::max(piece.element_size, needs_.alignment);
    const size_t reach = size + needs_.over_read;
    const size_t for_a_fence = round_up(memory_.bytes_for_a_fence(), granule);
    Plot plot{.name = piece.name, .start = std::min(for_a_fence, granule), .size = size};
    const size_t place = layout == nullptr ? 0 : layout->places[piece.slot];
    if (place == BufferLayout::kAtEnd) {
      plot.is_at_end = true;
      plot.room = granule + round_up(reach, granule);
      plot.start = round_down(plot.room - reach, alignment);
      plot.room += for_a_fence;
      return plot;
    }
    if (place != 0) plot.start = granule + round_down(place, alignment);
    plot.room = round_up(plot.start + reach + kGuardBytes, granule);
    return plot;
  }

  bool place(const BufferLayout* layout, Fills fill) {
    is_in_place_ = runs_in_place(layout);
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      const bool has_plot = piece.role != Role::kAbsent && !(is_in_place_ && i == first_output_);
      const size_t size =
          is_in_place_ && i == 0 ? std::max(piece.size, pieces_[first_output_].size) : piece.size;
      plots_[i] = has_plot ? plot_for(piece, size, layout) : Plot{};
    }
    if (!memory_.lend(plots_)) return false;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Plot& plot = plots_[i];
      addresses_[i] = plot.data();
      fill.of(pieces_[i]).write({plot.base, plot.room}, -static_cast<ptrdiff_t>(plot.start));
      if (pieces_[i].role == Role::kInput)
        std::copy_n(pieces_[i].data, pieces_[i].size, plot.data());
    }
    if (is_in_place_) addresses_[first_output_] = addresses_[0];
    return true;
  }

  // Guards come first, as an overrun can also reach an input.
  [[nodiscard]] std::optional<Outcome> find_damage(Fills fills) const {
    for (size_t i = 0; i < plots_.size(); ++i) {
      const Plot& plot = plots_[i];
      const Fill fill = fills.of(pieces_[i]);
      if (plot.base == nullptr) continue;
      const uint8_t* changed = fill.first_change({plot.data() + plot.size, plot.base + plot.room},
                                                 static_cast<ptrdiff_t>(plot.size));
      if (changed == nullptr) {
        changed = fill.first_change({plot.base, plot.start}, -static_cast<ptrdiff_t>(plot.start));
      }
      if (changed != nullptr) return fault(Kind::kOverrun, overrun_text(plot, changed, "a write"));
    }
    for (size_t i = is_in_place_ ? 1 : 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      const ByteSpan given(piece.data, piece.role == Role::kInput ? piece.size : 0);
      if (std::equal(given.begin(), given.end(), addresses_[i])) continue;
      const auto byte = std::mismatch(given.begin(), given.end(), addresses_[i]).first;
      return fault(Kind::kChangedInput,
                   std::format("it wrote to the {}: first at byte {} of its {}", piece.name,
                               byte - given.begin(), piece.size));
    }
    return std::nullopt;
  }

  Outcome attempt(const BufferLayout* layout, Fills fill) {
    if (!place(layout, fill)) {
      return fault(Kind::kNotTried, "it does not fit in the target's memory");
    }
    memory_.watch(plots_, needs_.over_read);
    Outcome outcome = call_(addresses_);
    memory_.stop_watching();
    if (outcome.kind != Kind::kDone && outcome.kind != Kind::kRefused) return outcome;
    std::optional<Outcome> damage = find_damage(fill);
    return damage ? std::move(*damage) : std::move(outcome);
  }

  void collect_outputs(Outcome& outcome) const {
    if (first_output_ == pieces_.size()) return;
    std::vector<Buffer> outputs;
    for (size_t i = first_output_; i < pieces_.size() && pieces_[i].role == Role::kOutput; ++i) {
      outputs.push_back(Buffer::copy_of(ByteSpan(addresses_[i], pieces_[i].size)));
    }
    outcome = Outcome::done(*graph_, std::move(outputs));
  }

  // Whether the latest attempt, whose outputs are still where it left them, gave the same.
  [[nodiscard]] bool repeats(const Outcome& first, const Outcome& latest) const {
    if (first_output_ == pieces_.size())
      return first.outputs == latest.outputs && first.shapes == latest.shapes;
    for (size_t i = 0; i < first.outputs.size(); ++i) {
      const ByteSpan bytes = first.outputs[i].bytes();
      if (!std::equal(bytes.begin(), bytes.end(), addresses_[first_output_ + i])) return false;
    }
    return true;
  }

  // An element that has kept two opposite fills was not written.
  [[nodiscard]] std::optional<Outcome> find_unwritten(const Outcome& first, const Outcome& inverse,
                                                      Fill fill) const {
    for (size_t output = 0; first_output_ < pieces_.size() && output < first.outputs.size();
         ++output) {
      const Piece& piece = pieces_[first_output_ + output];
      std::vector<size_t> unwritten;
      for (size_t byte = 0; byte < piece.size; byte += piece.element_size) {
        const auto has_kept = [&](const Outcome& outcome, Fill given) {
          const ByteSpan element =
              outcome.outputs[output].bytes().subspan(byte, piece.element_size);
          return given.first_change(element, static_cast<ptrdiff_t>(byte)) == nullptr;
        };
        if (has_kept(first, fill) && has_kept(inverse, fill.inverse())) {
          unwritten.push_back(byte / piece.element_size);
        }
      }
      if (unwritten.empty()) continue;
      return fault(Kind::kUnwritten,
                   std::format("it left the output unwritten: {} of {} elements, from element {}",
                               unwritten.size(), piece.size / piece.element_size, unwritten[0]));
    }
    return std::nullopt;
  }

  const Subgraph* graph_;
  std::span<const Piece> pieces_;
  const MemoryNeeds& needs_;
  Memory& memory_;
  const PlacedCall& call_;
  // Outputs follow one another. Without any, the number of pieces.
  size_t first_output_;
  std::vector<Plot> plots_;
  std::vector<uint8_t*> addresses_;
  bool is_in_place_ = false;
};

}  // namespace

Piece Piece::input(const Node& node, size_t index) {
  if (!node.has_input(index)) return {};
  constexpr std::array<std::string_view, 3> kNames{"input", "second input", "third input"};
  const Tensor& tensor = node.input(index);
  return input(index < kNames.size() ? kNames[index] : "later input",
               BufferLayout::input_slot(index), tensor.data.bytes(),
               litecheck::element_size(tensor.type));
}

Piece Piece::output(const Tensor& tensor) {
  return {Role::kOutput, "output", BufferLayout::kOutput, tensor.byte_size(),
          litecheck::element_size(tensor.type)};
}

Piece Piece::scratch(std::string_view name, size_t size, size_t alignment) {
  return size == 0 ? Piece{} : Piece{Role::kScratch, name, BufferLayout::kScratch, size, alignment};
}

Outcome run_guarded(const Subgraph* graph, std::span<const Piece> pieces, const MemoryNeeds& needs,
                    const BufferLayout& layout, Memory& memory, const PlacedCall& call) {
  return GuardedCall(graph, pieces, needs, memory, call).run(layout);
}

Outcome run_guarded(const Subgraph& graph, const MemoryNeeds& needs, const KernelCall& call) {
  const Node node = only_node(graph);
  std::vector<Piece> pieces;
  pieces.reserve(node.input_count() + node.output_count() + 1);
  for (size_t i = 0; i < node.input_count(); ++i) pieces.push_back(Piece::input(node, i));
  for (size_t i = 0; i < node.output_count(); ++i) pieces.push_back(Piece::output(node.output(i)));
  pieces.push_back(Piece::scratch("scratch", needs.scratch_bytes));
  const auto placed = [&](std::span<uint8_t* const> addresses) {
    const std::vector<void*> all(addresses.begin(), addresses.end());
    const kernels::EvalStatus status =
        call({std::span<const void* const>(all.data(), node.input_count()),
              std::span(all).subspan(node.input_count(), node.output_count())},
             {addresses.back(), needs.scratch_bytes});
    return status ? Outcome{Kind::kDone} : fault(Kind::kRefused, std::string(status.error()));
  };
  return run_guarded(&graph, pieces, needs, layout_for(graph), fenced_memory(), placed);
}

}  // namespace litecheck::harness
