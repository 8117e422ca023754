// What the blind faults need, worked out from their code. Only the scoring of conditions reads it.

#include <map>

#include "harness/measure/power/families/blind.h"

namespace litecheck::harness::power {

std::string_view blind_needs(std::string_view id) {
  // The others need only particular values, which no parameter names.
  static const std::map<std::string_view, std::string_view> kNeeds{
      {"B01", "multiplier = 1"},
      {"B02", "elements > 4 and elements % 4 != 0"},
      {"B07", "largest_input > 8192"},
      {"B10", "approximate = true"},
      {"B13", "elements % 4 != 0"},
      {"B15", "output_type = bool"},
      {"B18", "inputs > 4 and inputs % 4 != 0"},
      {"B19", "exclusive = true and reverse = true"},
      {"B22", "largest_result > 16777216"},
      {"B27", "left_broadcast = true"},
      {"B28", "right_broadcast = true"},
      {"B29", "elements > 15"},
      {"B30", "elements > 8 and elements % 8 != 0"},
      {"B31", "terms > 15"},
      {"B33", "largest_result >= 2147483648"},
      {"B34", "terms > 15"},
      {"B35", "terms > 255"},
      {"B37", "elements % 4 != 0"},
      {"B38", "elements > 7"},
      {"B39", "batch_dims > 0"},
      {"B40", "index_depth > 3"},
      {"B41", "scale_by_row = true"},
      {"B47", "negative_axis = true"},
      {"B48", "negative_axis = true"},
      {"B49", "open_part > 0"},
      {"B51", "negative_axis = true"},
      {"B52", "rank > 3"},
      {"B53", "named_axes > 1"},
      {"B54", "block_size > 1"},
      {"B55", "block_size > 2"},
      {"B61", "rank = 0"},
      {"B64", "block_axes > 1"},
      {"B68", "regular = true"},
      {"B70", "crops_input = true"},
      {"B71", "filters_per_unit > 1 and bias = present"},
      {"B72", "clips_cell = true"},
      {"B73", "invocations > 1"},
      {"B74", "all_rows > 1 and asymmetric_inputs = false"},
      {"B75", "depth % 2 != 0 and output_channels > 1"},
  };
  const auto found = kNeeds.find(id);
  return found == kNeeds.end() ? "" : found->second;
}

}  // namespace litecheck::harness::power
