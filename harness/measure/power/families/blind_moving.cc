// Ops that move data or give shapes.

#include <cmath>
#include <ranges>
#include <set>

#include "harness/measure/power/families/blind.h"

namespace litecheck::harness::power {
namespace {

using enum OpCode;

// How many elements lie along the axes from `first` on.
size_t count_from(const Tensor& tensor, int first) {
  return static_cast<size_t>(
      element_count(std::span(tensor.shape).subspan(static_cast<size_t>(first))));
}

// Each result is read from `source(index)` of `numbers`.
template <typename Source>
void pick_results(Layer& l, const Numbers& numbers, Source source) {
  l.map_results([&](double, size_t i) { return Layer::element(numbers, source(i)); });
}

constexpr BlindFault kFaults[]{
    {"B37", REAL, COMPLEX64, "The tail steps by one float",
     [](Layer& l) {
       const size_t n = l.in().count();
       pick_results(l, l.values(), [n](size_t i) { return i + std::min(i, n / 4 * 4); });
     }},
    {"B38", IMAG, COMPLEX64, "A shuffle of 8 lanes stays within its halves",
     [](Layer& l) {
       pick_results(l, l.results(), [n = l.in().count()](size_t i) {
         return is_in_tail(i, n, 8) || i % 8 < 2 || i % 8 > 5 ? i : i ^ 6U;
       });
     }},
    {"B39", GATHER, FLOAT32, "Every batch reads the first one's indices",
     [](Layer& l) {
       const int32_t stored = l.options<schema::GatherOptionsT>().batch_dims;
       const size_t each = count_from(l.in(1), stored < 0 ? stored + l.in(1).rank() : stored);
       l.shuffle(1, [each](size_t i) { return i % each; });
     }},
    {"B40", GATHER_ND, INT8, "Reads three coordinates of an index at most",
     [](Layer& l) { l.map(1, [n = l.row(1)](double x, size_t i) { return i % n < 3 ? x : 0; }); }},
    {"B41", EMBEDDING_LOOKUP, INT8, "Dequantizes every row with the first scale",
     [](Layer& l) { std::ranges::fill(l.in(1).quantization.scales, l.in(1).scale()); }},
    {"B42", ONE_HOT, FLOAT32, "Counts a negative index from the end",
     [](Layer& l) {
       l.map(0, [depth = l.values(1)[0]](double x, size_t) { return x < 0 ? x + depth : x; });
     }},
    {"B43", DYNAMIC_UPDATE_SLICE, FLOAT32, "Counts a negative start from the end",
     [](Layer& l) {
       l.map(2, [&](double x, size_t axis) { return x < 0 ? x + l.in().shape[axis] : x; });
     }},
    {"B44", SCATTER_ND, FLOAT32, "A repeated index overwrites",
     [](Layer& l) {
       const std::vector<int64_t> indices = to_integers(l.in());
       const size_t depth = l.row();
       const size_t slice = count_from(l.out(), static_cast<int>(depth));
       Numbers updates = l.values(1);
       std::set<std::vector<int64_t>> later;
       for (size_t tuple = indices.size() / depth; tuple-- > 0;) {
         if (!later.emplace(std::from_range, std::span(indices).subspan(tuple * depth, depth))
                  .second)
           std::ranges::fill(std::span(updates).subspan(tuple * slice, slice), 0);
       }
       l.set(1, updates);
     }},
    {"B45", SELECT, FLOAT32, "A vector of conditions runs along the last axis",
     [](Layer& l) {
       if (l.in().rank() == 1 && l.row(0) == l.row(1)) l.op().code = SELECT_V2;
     }},
    {"B46", SELECT_V2, INT8, "A scalar condition copies without broadcasting",
     [](Layer& l) {
       if (l.in().count() == 1) l.stop_at(l.in(l.values()[0] != 0 ? 1 : 2).count());
     }},
    {"B47", PACK, INT8, "Wraps a negative axis by the input's rank",
     [](Layer& l) {
       int32_t& axis = l.options<schema::PackOptionsT>().axis;
       if (axis < 0) axis = std::max(axis + l.in().rank(), 0);
     }},
    {"B48", UNPACK, INT8, "A negative axis leaves no outer loop",
     [](Layer& l) {
       int32_t& axis = l.options<schema::UnpackOptionsT>().axis;
       if (axis < 0) std::swap(l.in().shape.front(), l.in().shape.end()[std::exchange(axis, 0)]);
     }},
    {"B49", SPLIT_V, FLOAT32, "A size of -1 does not advance the input",
     [](Layer& l) {
       Numbers sizes = l.values(1);
       const auto open = std::ranges::find(sizes, -1) - sizes.begin();
       if (open == std::ssize(sizes)) return;
       // The later outputs start where the open one does, and that keeps its own values.
       const Buffer kept = Layer(l.graph).result_bytes(static_cast<size_t>(open));
       std::ranges::rotate(std::views::drop(sizes, open), sizes.begin() + open + 1);
       std::ranges::rotate(std::views::drop(l.op().outputs, open),
                           l.op().outputs.begin() + open + 1);
       l.set(1, sizes);
       l.result_bytes(sizes.size() - 1) = kept;
     }},
    {"B50", SLICE, INT8, "A size of -1 starts from 0",
     [](Layer& l) {
       const Numbers sizes = l.values(2);
       l.map(2, [&](double, size_t axis) { return l.out().shape[axis]; });
       l.map(1, [&](double x, size_t axis) { return sizes[axis] == -1 ? 0 : x; });
     }},
    {"B51", EXPAND_DIMS, FLOAT32, "Wraps a negative axis by the input's rank",
     [](Layer& l) {
       l.map(1, [&](double x, size_t) { return x < 0 ? std::max(x + l.in().rank(), 0.0) : x; });
       Outcome& outcome = l.run();
       outcome.shapes[0] = l.out().shape;
     }},
    {"B52", MIRROR_PAD, INT8, "Swaps the two pads of a fourth axis",
     [](Layer& l) { l.shuffle(1, [](size_t i) { return i / 2 == 3 ? i ^ 1U : i; }); }},
    {"B53", REVERSE_V2, FLOAT32, "Reverses only the first axis in its list",
     [](Layer& l) {
       if (l.in(1).count() < 2) return;
       l.in(1).shape = {1};
       l.set(1, {l.values(1)[0]});
     }},
    {"B54", DEPTH_TO_SPACE, INT8, "Takes the channel before the place in the block",
     [](Layer& l) {
       l.shuffle(0, [n = l.row(), depth = count_from(l.out(), 3)](size_t i) {
         return i / n * n + i % depth * (n / depth) + i % n / depth;
       });
     }},
    {"B55", SPACE_TO_DEPTH, INT8, "Transposes a block larger than 2",
     [](Layer& l) {
       const auto block = static_cast<size_t>(l.options<schema::SpaceToDepthOptionsT>().block_size);
       if (block <= 2) return;
       pick_results(l, l.results(), [block, depth = l.row()](size_t i) {
         const size_t place = i / depth % (block * block);
         return i - place * depth + (place % block * block + place / block) * depth;
       });
     }},
    {"B56", BROADCAST_TO, FLOAT32, "Takes a stretched middle axis for a leading one",
     [](Layer& l) {
       if (l.in().rank() == 0 || l.in().shape.back() != l.out().shape.back()) return;
       pick_results(l, l.values(), [n = l.in().count()](size_t i) { return i % n; });
     }},
    {"B57", TILE, INT8, "Doubles its copy along the first axis, and leaves the rest",
     [](Layer& l) {
       if (l.in().rank() == 0 || l.out().count() == 0) return;
       const auto times = static_cast<size_t>(l.values(1)[0]);
       l.stop_at(l.out().count() / times * std::bit_floor(times));
     }},
    {"B58", FILL, INT64, "Reads its value as an int32", [](Layer& l) { l.narrow(1); }},
    {"B59", ZEROS_LIKE, INT64, "Clears 4 bytes for each element",
     [](Layer& l) { l.stop_at(l.out().count() / 2); }},
    {"B60", SHAPE, FLOAT32, "Writes int32 whatever `out_type` is",
     [](Layer& l) {
       Shape words = l.in().shape;
       words.resize(l.result_bytes().size() / sizeof(int32_t));
       l.result_bytes() = Buffer::copy_of(words);
     }},
    {"B61", RANK, FLOAT32, "Gives 1 for a scalar",
     [](Layer& l) { l.map_results([](double y, size_t) { return std::max(y, 1.0); }); }},
    {"B62", BROADCAST_ARGS, INT32, "Takes the larger extent, so 1 beats 0",
     [](Layer& l) {
       const auto extent = [n = l.out().count()](const Numbers& shape, size_t i) {
         return i + shape.size() < n ? 1 : shape[i + shape.size() - n];
       };
       l.map_results([&, a = l.values(0), b = l.values(1)](double, size_t i) {
         return std::max(extent(a, i), extent(b, i));
       });
     }},
    {"B63", RANGE, INT32, "Rounds the count down when it descends",
     [](Layer& l) {
       const double start = l.values(0)[0];
       const double delta = l.values(2)[0];
       if (delta < 0) l.set(1, {start + std::floor((l.values(1)[0] - start) / delta) * delta});
     }},
    {"B64", DENSIFY, FLOAT32, "Reads a block by columns",
     [](Layer& l) {
       const std::span<SparseLevel> levels = l.in().sparsity;
       const auto is_dense_block = [](const SparseLevel& level) {
         return level.is_in_block && level.segments.empty();
       };
       if (levels.size() > 2 && std::ranges::all_of(levels.last(2), is_dense_block))
         std::ranges::reverse(levels.last(2));
     }},
};

}  // namespace

std::span<const BlindFault> blind_moving_faults() { return kFaults; }

}  // namespace litecheck::harness::power
