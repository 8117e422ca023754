#pragma once

#include <map>

#include "model/model.h"
#include "model/result.h"

namespace litecheck::harness {

// The contents of a folder or a .npz file, by their paths inside it.
using NamedFiles = std::map<std::string, Buffer>;

// Each file by the tensor that it is named for: by its index, its name or a signature's name for
// it. Letter case and punctuation matter only where they tell two tensors apart. A file that
// names no tensor is left out.
Result<std::map<int32_t, NamedFiles::const_iterator>> files_by_tensor(const NamedFiles& files,
                                                                      const Model& model,
                                                                      size_t subgraph);

}  // namespace litecheck::harness
