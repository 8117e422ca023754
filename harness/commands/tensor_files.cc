#include "harness/commands/tensor_files.h"

#include <ranges>
#include <set>

#include "model/text.h"

namespace litecheck::harness {
namespace {

// A tensor's name has slashes, colons and semicolons, which a file's name may lose.
std::string without_punctuation(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](unsigned char letter) { return letter < 0x80 && isalnum(letter) == 0; });
  return plain;
}

std::string_view without_extension(std::string_view name) {
  for (const std::string_view extension : {".npy", ".bin", ".raw"}) {
    if (lower_case(name).ends_with(extension))
      return name.substr(0, name.size() - extension.size());
  }
  return name;
}

class TensorsByName {
 public:
  TensorsByName(const Model& model, size_t subgraph) {
    for (const auto& [index, tensor] : std::views::enumerate(model.subgraphs[subgraph].tensors)) {
      numbered_[std::to_string(index)] = {static_cast<int32_t>(index)};
      add(tensor.name, static_cast<int32_t>(index));
    }
    for (const Signature& signature : model.signatures) {
      if (signature.subgraph != subgraph) continue;
      for (const auto* names : {&signature.inputs, &signature.outputs}) {
        for (const auto& [name, index] : *names) {
          if (index < numbered_.size()) add(name, static_cast<int32_t>(index));
        }
      }
    }
  }

  [[nodiscard]] std::set<int32_t> find(std::string_view name) const {
    // Models from ONNX have numbers for names, so one may stand for two tensors.
    const std::optional<uint32_t> number = parse_number<uint32_t>(name);
    std::set<int32_t> found = look_up(exact_, std::string(name));
    if (number) found.merge(look_up(numbered_, std::to_string(*number)));
    if (!found.empty()) return found;
    found = look_up(loose_, without_punctuation(name));
    if (!found.empty()) return found;
    std::string digits = without_punctuation(name);
    digits.erase(0, digits.starts_with("tensor") ? 6 : digits.starts_with('t') ? 1 : 0);
    const std::optional<uint32_t> index = parse_number<uint32_t>(digits);
    return index ? look_up(numbered_, std::to_string(*index)) : found;
  }

 private:
  using Names = std::map<std::string, std::set<int32_t>>;

  static std::set<int32_t> look_up(const Names& names, const std::string& name) {
    const auto found = names.find(name);
    return found == names.end() || name.empty() ? std::set<int32_t>{} : found->second;
  }
  void add(const std::string& name, int32_t index) {
    exact_[name].insert(index);
    loose_[without_punctuation(name)].insert(index);
  }

  Names numbered_;
  Names exact_;
  Names loose_;
};

}  // namespace

Result<std::map<int32_t, NamedFiles::const_iterator>> files_by_tensor(const NamedFiles& files,
                                                                      const Model& model,
                                                                      size_t subgraph) {
  const TensorsByName tensors(model, subgraph);
  std::map<int32_t, NamedFiles::const_iterator> matched;
  for (auto file = files.begin(); file != files.end(); ++file) {
    const std::set<int32_t> found = tensors.find(without_extension(file->first));
    if (found.empty()) continue;
    LITECHECK_REQUIRE(found.size() == 1, "'{}' names tensors {}; name it for an index, as in t12",
                      printable_line(file->first), joined(found, " and "));
    const auto [entry, is_new] = matched.emplace(*found.begin(), file);
    LITECHECK_REQUIRE(is_new, "'{}' and '{}' name the same tensor",
                      printable_line(entry->second->first), printable_line(file->first));
  }
  return matched;
}

}  // namespace litecheck::harness
